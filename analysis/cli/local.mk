bin_spot_report_SOURCES += \
	%D%/command.c %D%/command.h \
	%D%/explain.c %D%/explain.h \
	%D%/output.c %D%/output.h \
	%D%/own_output.c %D%/own_output.h \
	%D%/regression.c %D%/regression.h \
	%D%/spot_report.c \
	%D%/usage.c %D%/usage.h
