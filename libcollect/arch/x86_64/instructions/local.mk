if TRANSLATOR
lib_libspot_so_SOURCES += \
	%D%/accesses.c \
	%D%/emit.c %D%/emit.h \
	%D%/flops.c \
	%D%/instruction.c %D%/instruction.h \
	%D%/zydis.c %D%/zydis.h
endif
