lib_libspot_so_SOURCES += %D%/interval_rows.c %D%/launchers.c %D%/perf.c %D%/segment.c
