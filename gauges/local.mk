# Without the sanitizers, which would be what is measured.
noinst_LIBRARIES += %D%/libgauges.a
gauges_libgauges_a_SOURCES = %D%/gauge.c %D%/gauge_levels.c %D%/gauge_pages.c
gauges_libgauges_a_CFLAGS = $(WARNINGS)

include %D%/arch/local.mk
