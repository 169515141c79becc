bin_spot_report_SOURCES += %D%/default_run.c %D%/facts.c %D%/incompleteness.c %D%/loop_labels.c %D%/missing_lines.c \
	%D%/names.c %D%/placement.c %D%/platforms.c %D%/profiled_processor.c %D%/report.c %D%/site_copies.c %D%/spreads.c \
	%D%/functors.c %D%/kernel_labels.c %D%/readable_names.c %D%/suspension.c %D%/topology.c
