if TRANSLATOR
lib_libspot_so_SOURCES += %D%/blocks.c %D%/sequences.c
endif
