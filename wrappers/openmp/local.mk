lib_libspot_so_SOURCES += %D%/gomp_regions.c %D%/gomp_runtime.c %D%/gomp_tasks.c %D%/gomp_waits.c \
	%D%/openmp_thread.c %D%/regions.c %D%/spinning.c

if OMPT
lib_libspot_so_SOURCES += %D%/ompt.c %D%/ompt_start.c
endif

lib_libspot_so_LDFLAGS += -Wl,--version-script=$(srcdir)/%D%/versions.map
EXTRA_DIST += %D%/versions.map
