lib_libspot_so_SOURCES += %D%/globals.c %D%/objects.c %D%/small_blocks.c
