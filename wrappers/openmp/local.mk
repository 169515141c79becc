lib_libspot_so_SOURCES += \
	wrappers/openmp/gomp.def wrappers/openmp/gomp.h \
	wrappers/openmp/gomp_regions.c \
	wrappers/openmp/gomp_runtime.c \
	wrappers/openmp/gomp_tasks.c \
	wrappers/openmp/gomp_waits.c \
	wrappers/openmp/regions.c wrappers/openmp/regions.h \
	wrappers/openmp/spinning.c \
	wrappers/openmp/state.c wrappers/openmp/state.h
lib_libspot_so_LDFLAGS += -Wl,--version-script=$(srcdir)/wrappers/openmp/versions.map
EXTRA_DIST += wrappers/openmp/versions.map

if OMPT
lib_libspot_so_SOURCES += wrappers/openmp/ompt.c wrappers/openmp/ompt.h wrappers/openmp/ompt_start.c
endif
