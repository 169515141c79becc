include %D%/x86_64/local.mk
