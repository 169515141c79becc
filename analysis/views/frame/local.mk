bin_spot_report_SOURCES += \
	%D%/overview.h \
	%D%/unknown.c %D%/unknown.h \
	%D%/view.c %D%/view.h
