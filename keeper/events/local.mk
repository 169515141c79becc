lib_spot_spot_write_SOURCES += %D%/formula.c %D%/grouping.c %D%/papi.c %D%/planner.c
