if ARCH_X86_64
gauges_libgauges_a_SOURCES += %D%/kernel_sets.c
endif
