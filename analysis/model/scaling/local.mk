bin_spot_report_SOURCES += %D%/amdahl.c %D%/comparison.c %D%/loop_pairs.c %D%/scaling.c %D%/scaling_losses.c
