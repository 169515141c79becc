bin_spot_report_SOURCES += %D%/energy.c %D%/event_counts.c %D%/turns.c
