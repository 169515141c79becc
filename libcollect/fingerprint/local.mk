include %D%/cache/local.mk
include %D%/code/local.mk
include %D%/counts/local.mk
include %D%/windows/local.mk
