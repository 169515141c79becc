lib_libspot_so_SOURCES += \
	%D%/registers.c %D%/registers.h

include %D%/x86_64/local.mk
