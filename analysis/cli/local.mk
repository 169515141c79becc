bin_spot_report_SOURCES += %D%/command.c %D%/explain.c %D%/output.c %D%/own_output.c %D%/regression.c \
	%D%/spot_report.c %D%/usage.c
