symbols_libsymbols_a_SOURCES += %D%/access_name.c %D%/allocation_name.c %D%/data_path.c %D%/designators.c \
	%D%/locations.c %D%/loop_index.c %D%/name_finder.c %D%/referents.c %D%/register_trace.c %D%/source_tokens.c \
	%D%/symbolic.c %D%/trace_state.c %D%/traced_function.c %D%/type_walk.c
