# It takes the portable kernels.
if ARCH_AARCH64
roofs_libkernels_a_CFLAGS += -DVECTOR_REGISTER='"w"'
endif
