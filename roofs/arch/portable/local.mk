if !ARCH_X86_64
roofs_libkernels_a_SOURCES += %D%/kernel_sets.c
endif
