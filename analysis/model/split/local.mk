bin_spot_report_SOURCES += %D%/io_causes.c %D%/time_split.c
