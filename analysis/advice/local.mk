bin_spot_report_SOURCES += \
	%D%/explain.c \
	%D%/issue.c %D%/issue.h \
	%D%/issue_list.c %D%/issue_list.h \
	%D%/thread_places.c %D%/thread_places.h

include %D%/cache/local.mk
include %D%/kinds/local.mk
