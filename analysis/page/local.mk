bin_spot_report_SOURCES += \
	%D%/page.c %D%/page.h \
	%D%/trust.c %D%/trust.h
