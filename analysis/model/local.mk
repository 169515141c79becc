include %D%/cache/local.mk
include %D%/calls/local.mk
include %D%/hardware/local.mk
include %D%/parallel/local.mk
include %D%/roofline/local.mk
include %D%/run/local.mk
include %D%/scaling/local.mk
