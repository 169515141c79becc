bin_spot_report_SOURCES += %D%/builds.c %D%/excerpt.c %D%/statements.c
bin_spot_report_SOURCES += %D%/call_text.c
bin_spot_report_SOURCES += %D%/variable_names.c
