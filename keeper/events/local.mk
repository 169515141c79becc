lib_spot_spot_write_SOURCES += \
	%D%/formula.c %D%/formula.h \
	%D%/grouping.c %D%/grouping.h \
	%D%/papi.c %D%/papi.h \
	%D%/planner.c %D%/planner.h
