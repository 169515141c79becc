bin_spot_report_SOURCES += \
	%D%/front_page.c %D%/front_page.h \
	%D%/trust.c %D%/trust.h \
	%D%/whole_report.c %D%/whole_report.h
