bin_spot_report_SOURCES += %D%/front_page.c %D%/trust.c %D%/whole_report.c
