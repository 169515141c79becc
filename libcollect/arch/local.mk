if ARCH_X86_64
include %D%/x86_64/local.mk
endif
if ARCH_AARCH64
include %D%/aarch64/local.mk
endif
