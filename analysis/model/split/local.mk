bin_spot_report_SOURCES += %D%/time_split.c
