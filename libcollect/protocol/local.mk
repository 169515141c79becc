lib_libspot_so_SOURCES += %D%/launchers.c %D%/perf.c %D%/segment.c
