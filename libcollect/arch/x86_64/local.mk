include %D%/instructions/local.mk
include %D%/translator/local.mk
