bin_spot_report_SOURCES += \
	%D%/default_run.c %D%/default_run.h \
	%D%/facts.c %D%/facts.h \
	%D%/incompleteness.c %D%/incompleteness.h \
	%D%/loop_labels.c %D%/loop_labels.h \
	%D%/missing_lines.c %D%/missing_lines.h \
	%D%/names.c %D%/names.h \
	%D%/option_group.h \
	%D%/placement.c %D%/placement.h \
	%D%/platforms.c %D%/platforms.h \
	%D%/profiled_processor.c %D%/profiled_processor.h \
	%D%/report.c %D%/report.h \
	%D%/site_copies.c %D%/site_copies.h \
	%D%/spreads.c %D%/spreads.h \
	%D%/suspension.c %D%/suspension.h \
	%D%/topology.c %D%/topology.h
