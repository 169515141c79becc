bin_spot_report_SOURCES += \
	%D%/default_run.c %D%/default_run.h \
	%D%/facts.c %D%/facts.h \
	%D%/names.c %D%/names.h \
	%D%/placement.c %D%/placement.h \
	%D%/platforms.c %D%/platforms.h \
	%D%/site_copies.c %D%/site_copies.h \
	%D%/spreads.c %D%/spreads.h \
	%D%/suspension.c %D%/suspension.h \
	%D%/topology.c %D%/topology.h
