bin_spot_report_SOURCES += %D%/flop_rates.c %D%/intervals.c %D%/phases.c %D%/run_part.c %D%/time_axis.c
