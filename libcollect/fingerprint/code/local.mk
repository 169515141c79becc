lib_libspot_so_SOURCES += %D%/trace.h

if TRANSLATOR
lib_libspot_so_SOURCES += \
	%D%/blocks.c %D%/blocks.h \
	%D%/sequences.c %D%/sequences.h \
	%D%/trace_buffer.h \
	%D%/translator.h
endif
