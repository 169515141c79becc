lib_libspot_so_SOURCES += %D%/tail_call.c
