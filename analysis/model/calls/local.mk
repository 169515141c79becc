bin_spot_report_SOURCES += %D%/call_functions.c %D%/call_queries.c %D%/call_totals.c %D%/call_tree.c \
	%D%/function_times.c %D%/time_basis.c
