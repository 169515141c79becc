lib_libspot_so_SOURCES += \
	%D%/function_name.c %D%/function_name.h \
	%D%/function_search.c %D%/function_search.h \
	%D%/trigger.c \
	%D%/tripwire.c %D%/tripwire.h
