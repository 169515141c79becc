lib_libspot_so_SOURCES += %D%/file_names.c %D%/io_count.c %D%/io_objects.c
