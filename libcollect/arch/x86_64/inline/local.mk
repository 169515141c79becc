lib_libspot_so_SOURCES += %D%/native.h
