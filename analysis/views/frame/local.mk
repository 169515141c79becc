bin_spot_report_SOURCES += %D%/absent_columns.c %D%/call_rows.c %D%/memory_columns.c %D%/overview.c %D%/shown_names.c %D%/view.c
