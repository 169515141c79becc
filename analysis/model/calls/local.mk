bin_spot_report_SOURCES += \
	%D%/call_builder.h \
	%D%/call_functions.c \
	%D%/call_queries.c \
	%D%/call_totals.c \
	%D%/call_tree.c %D%/call_tree.h \
	%D%/function_times.c %D%/function_times.h \
	%D%/time_basis.c %D%/time_basis.h
