lib_libspot_so_SOURCES += \
	%D%/counter.c %D%/counter.h \
	%D%/counters.c %D%/counters.h
