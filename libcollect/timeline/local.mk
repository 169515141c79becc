lib_libspot_so_SOURCES += %D%/timeline.c
