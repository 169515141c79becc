lib_libspot_so_SOURCES += \
	%D%/clock.c %D%/clock.h \
	%D%/cpus.c %D%/cpus.h \
	%D%/decimal.h \
	%D%/dynamic.c %D%/dynamic.h \
	%D%/interpose.c %D%/interpose.h \
	%D%/kernel.c %D%/kernel.h \
	%D%/memory.c %D%/memory.h \
	%D%/program.c %D%/program.h
