bin_spot_report_SOURCES += %D%/prices.c
