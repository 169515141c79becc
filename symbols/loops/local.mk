symbols_libsymbols_a_SOURCES += \
	%D%/flow_graph.c %D%/flow_graph.h \
	%D%/loop_lines.c \
	%D%/loops.c %D%/loops.h \
	%D%/machine_loop.h
