bin_spot_report_SOURCES += \
	%D%/call_columns.c %D%/call_columns.h \
	%D%/memory_columns.c %D%/memory_columns.h \
	%D%/overview.c %D%/overview.h \
	%D%/unknown.c %D%/unknown.h \
	%D%/view.c %D%/view.h
