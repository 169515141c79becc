include %D%/portable/local.mk
include %D%/x86_64/local.mk
