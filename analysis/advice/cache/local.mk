bin_spot_report_SOURCES += \
	%D%/crossing.c %D%/crossing.h \
	%D%/exchange.c %D%/exchange.h \
	%D%/finding.c %D%/finding.h \
	%D%/hot_spot.c %D%/hot_spot.h \
	%D%/nest.c %D%/nest.h \
	%D%/placing.c %D%/placing.h \
	%D%/position.c %D%/position.h \
	%D%/prefetch.c %D%/prefetch.h \
	%D%/returns.c %D%/returns.h \
	%D%/rule.h \
	%D%/rules.c \
	%D%/thresholds.h \
	%D%/walk.c %D%/walk.h
