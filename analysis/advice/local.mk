bin_spot_report_SOURCES += \
	%D%/cache_rule.h \
	%D%/cache_rules.c \
	%D%/crossing.c %D%/crossing.h \
	%D%/exchange.c %D%/exchange.h \
	%D%/finding.c %D%/finding.h \
	%D%/hot_spot.c %D%/hot_spot.h \
	%D%/issue.c %D%/issue.h \
	%D%/issue_changes.c %D%/issue_changes.h \
	%D%/issue_list.c %D%/issue_list.h \
	%D%/nest.c %D%/nest.h \
	%D%/parallel_issue.c %D%/parallel_issue.h \
	%D%/placing.c %D%/placing.h \
	%D%/position.c %D%/position.h \
	%D%/prefetch.c %D%/prefetch.h \
	%D%/returns.c %D%/returns.h \
	%D%/roofline_step.c %D%/roofline_step.h \
	%D%/thresholds.h \
	%D%/walk.c %D%/walk.h

include %D%/kinds/local.mk
