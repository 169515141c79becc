lib_libspot_so_SOURCES += \
	%D%/globals.c %D%/globals.h \
	%D%/objects.c %D%/objects.h
