bin_spot_report_SOURCES += %D%/callgrind.c %D%/extrap.c %D%/folded.c
