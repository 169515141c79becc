lib_libspot_so_SOURCES += \
	%D%/fingerprint.h

include %D%/cache/local.mk
include %D%/code/local.mk
include %D%/counts/local.mk
include %D%/model/local.mk
include %D%/windows/local.mk
