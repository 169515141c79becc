run_partsdir = $(privatedir)
run_parts_DATA = lib/spot/check.bash lib/spot/common.bash lib/spot/launch.bash lib/spot/reports.bash
CLEANFILES += $(run_parts_DATA)
EXTRA_DIST += $(run_parts_DATA:lib/spot/%=%D%/%)

$(run_parts_DATA): lib/spot/%: %D%/%
	$(AM_V_GEN)$(MKDIR_P) lib/spot && $(INSTALL_DATA) $< $@
