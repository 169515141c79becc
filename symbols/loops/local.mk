symbols_libsymbols_a_SOURCES += %D%/flow_graph.c %D%/loop_lines.c %D%/loops.c
