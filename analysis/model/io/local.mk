bin_spot_report_SOURCES += %D%/io_causes.c %D%/io_cells.c %D%/io_model.c
