EXTRA_DIST += scripts/build scripts/install-packages scripts/lint scripts/packages.txt scripts/quickstart scripts/test \
	scripts/check-layout scripts/check-layout.awk scripts/in-bare-debian scripts/layers.txt scripts/update-reference \
	scripts/check-tests

bin_SCRIPTS += bin/spot-run bin/spot-sweep
dist_man_MANS += man/spot-run.1 man/spot-sweep.1
CLEANFILES += bin/spot-run bin/spot-sweep
EXTRA_DIST += %D%/spot-run %D%/spot-sweep.in

bin/spot-run: %D%/spot-run
	$(AM_V_GEN)$(MKDIR_P) bin && $(INSTALL_SCRIPT) $< $@

bin/spot-sweep: %D%/spot-sweep.in Makefile
	$(AM_V_GEN)$(MKDIR_P) bin && $(call fill_in,$(bindir)) $< >$@.new && chmod +x $@.new && mv $@.new $@

include %D%/completion/local.mk
include %D%/run/local.mk
