lib_libspot_so_SOURCES += %D%/sampler.c
