bin_spot_report_SOURCES += \
	%D%/energy.c %D%/energy.h \
	%D%/event_counts.c %D%/event_counts.h \
	%D%/turns.c %D%/turns.h
