bin_PROGRAMS += bin/spot-report
bin_spot_report_SOURCES =
bin_spot_report_LDADD = $(PLATFORM_LIBS) $(COMBINE_LIBS) $(HWLOC_LIBS) $(JANSSON_LIBS)
dist_man_MANS += man/spot-report.1

include %D%/advice/local.mk
include %D%/base/local.mk
include %D%/cli/local.mk
include %D%/exports/local.mk
include %D%/model/local.mk
include %D%/page/local.mk
include %D%/render/local.mk
include %D%/sheet/local.mk
include %D%/views/local.mk
