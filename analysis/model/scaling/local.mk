bin_spot_report_SOURCES += \
	%D%/amdahl.c %D%/amdahl.h \
	%D%/comparison.c %D%/comparison.h \
	%D%/loop_pairs.c %D%/loop_pairs.h \
	%D%/scaling.c %D%/scaling.h \
	%D%/scaling_losses.c %D%/scaling_losses.h
