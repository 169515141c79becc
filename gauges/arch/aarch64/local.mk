# It takes the portable kernels.
if ARCH_AARCH64
gauges_libgauges_a_CFLAGS += -DVECTOR_REGISTER='"w"'
endif
