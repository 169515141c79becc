bin_spot_report_SOURCES += %D%/compiling.c %D%/rewrite.c %D%/subscripts.c
