bin_spot_report_SOURCES += \
	%D%/command.c %D%/command.h \
	%D%/output.c %D%/output.h \
	%D%/own_output.c %D%/own_output.h \
	%D%/spot_report.c
