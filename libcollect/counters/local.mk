lib_libspot_so_SOURCES += %D%/counter.c %D%/counters.c
