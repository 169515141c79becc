lib_libspot_so_SOURCES += %D%/clock.c %D%/cpus.c %D%/dynamic.c %D%/interpose.c %D%/kernel.c %D%/memory.c \
	%D%/program.c
