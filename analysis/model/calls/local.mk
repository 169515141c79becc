bin_spot_report_SOURCES += %D%/call_functions.c %D%/call_queries.c %D%/call_totals.c %D%/call_tree.c \
	%D%/function_times.c %D%/time_basis.c
bin_spot_report_SOURCES += %D%/library_roles.c %D%/library_entries.c %D%/module_times.c
bin_spot_report_SOURCES += %D%/allocation_sites.c %D%/churn.c %D%/library_functions.c %D%/side_times.c
bin_spot_report_SOURCES += %D%/io_names.c %D%/io_targets.c %D%/time_use.c
bin_spot_report_SOURCES += %D%/region_faults.c %D%/region_times.c
