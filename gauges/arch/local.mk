include %D%/aarch64/local.mk
include %D%/portable/local.mk
include %D%/x86_64/local.mk
