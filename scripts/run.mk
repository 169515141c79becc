bin_SCRIPTS += bin/spot-run
dist_man_MANS += man/spot-run.1

run_partsdir = $(privatedir)
run_parts_DATA = lib/spot/check.bash lib/spot/common.bash lib/spot/launch.bash lib/spot/reports.bash

bin/spot-run: scripts/spot-run
	$(AM_V_GEN)$(MKDIR_P) bin && $(INSTALL_SCRIPT) $< $@

$(run_parts_DATA): lib/spot/%: scripts/run/%
	$(AM_V_GEN)$(MKDIR_P) lib/spot && $(INSTALL_DATA) $< $@

CLEANFILES += bin/spot-run $(run_parts_DATA)
EXTRA_DIST += scripts/spot-run scripts/run
