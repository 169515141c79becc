bin_spot_report_SOURCES += %D%/crossing.c %D%/exchange.c %D%/finding.c %D%/folding.c %D%/hot_spot.c %D%/issue.c \
	%D%/issue_changes.c %D%/issue_list.c %D%/nest.c %D%/parallel_issue.c %D%/placing.c %D%/position.c %D%/prefetch.c \
	%D%/returns.c %D%/roofline_step.c %D%/walk.c %D%/nest_rules.c %D%/wording.c

include %D%/code/local.mk
include %D%/kinds/local.mk
