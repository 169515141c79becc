bin_spot_report_SOURCES += %D%/footprint.c %D%/growth.c %D%/holder_names.c
