if TRANSLATOR
lib_libspot_so_SOURCES += %D%/anchors.c %D%/counts.c %D%/estimates.c %D%/pace.c
endif
