lib_spot_spot_write_SOURCES += \
	%D%/chunks.c %D%/chunks.h
