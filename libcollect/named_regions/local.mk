lib_libspot_so_SOURCES += %D%/named_regions.c %D%/region_names.c
