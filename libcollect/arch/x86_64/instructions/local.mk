if TRANSLATOR
lib_libspot_so_SOURCES += %D%/accesses.c %D%/emit.c %D%/flops.c %D%/instruction.c %D%/zydis.c
endif
