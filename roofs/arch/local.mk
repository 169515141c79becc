# Without the sanitizers, which would be what is measured.
noinst_LIBRARIES += roofs/libkernels.a
roofs_libkernels_a_SOURCES =
roofs_libkernels_a_CFLAGS = $(WARNINGS)

include %D%/aarch64/local.mk
include %D%/portable/local.mk
include %D%/x86_64/local.mk
