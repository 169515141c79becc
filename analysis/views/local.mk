bin_spot_report_SOURCES += %D%/modules_overview.c %D%/modules_view.c
bin_spot_report_SOURCES += %D%/callgraph_view.c %D%/compare_view.c %D%/counters_view.c %D%/curves_view.c \
	%D%/efficiency_overview.c %D%/energy_view.c %D%/functions_overview.c %D%/functions_view.c %D%/groups_view.c \
	%D%/io_overview.c %D%/io_view.c \
	%D%/issues_view.c %D%/loops_overview.c %D%/loops_view.c %D%/memory_overview.c %D%/mpi_view.c %D%/objects_view.c %D%/openmp_view.c \
	%D%/paths_view.c %D%/regions_view.c %D%/roofline_chart.c %D%/roofline_parts.c %D%/roofline_view.c %D%/runs_view.c \
	%D%/scaling_parts.c %D%/scaling_view.c %D%/source_view.c %D%/summary_view.c %D%/threads_view.c \
	%D%/traffic_view.c
bin_spot_report_SOURCES += %D%/time_split_overview.c
bin_spot_report_SOURCES += %D%/timeline_view.c
bin_spot_report_SOURCES += %D%/footprint_overview.c %D%/footprint_view.c

include %D%/frame/local.mk
