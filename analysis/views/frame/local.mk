bin_spot_report_SOURCES += \
	%D%/absent_columns.c %D%/absent_columns.h \
	%D%/call_rows.c %D%/call_rows.h \
	%D%/memory_columns.c %D%/memory_columns.h \
	%D%/overview.c %D%/overview.h \
	%D%/view.c %D%/view.h
