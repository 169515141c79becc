bin_spot_report_SOURCES += %D%/roofline.c %D%/roofline_points.c
