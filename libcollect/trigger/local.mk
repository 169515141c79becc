lib_libspot_so_SOURCES += %D%/function_name.c %D%/function_search.c %D%/trigger.c %D%/tripwire.c
