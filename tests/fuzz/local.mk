# `make fuzz` runs each target under libFuzzer, and `make fuzz-NAME` one of them. A target is tests/fuzz/fuzz_NAME.c.
# It goes on from fuzz/NAME.corpus in the build folder, and leaves an input that fails as fuzz/NAME-crash-*.
FUZZ_CC = clang
FUZZ_CFLAGS = -O0 -gline-tables-only
FUZZ_OPTIONS = -max_total_time=60
FUZZ_CORPUS = $<.corpus
FUZZERS = platform quantities tables views

FUZZ_SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
fuzz_objects = $(patsubst %.c,fuzz/objects/%.o,$(filter %.c,$(1)))

fuzz/objects/%.o: %.c
	@$(MKDIR_P) $(@D)
	$(AM_V_GEN)$(FUZZ_CC) $(FUZZ_SANITIZE) -fsanitize=fuzzer-no-link $(FUZZ_CFLAGS) $(FUZZ_EXTRAS) -DFUZZING -MMD -MP -I. \
		$(AM_CPPFLAGS) $(CPPFLAGS) $(GLIB_CFLAGS) $(HDF5_CFLAGS) $(HWLOC_CFLAGS) $(DW_CFLAGS) $(JANSSON_CFLAGS) \
		-DKEPT_PROFILES='"$(abs_srcdir)/tests/profiles"' -c -o $@ $<
-include $(shell find fuzz/objects -name '*.d' 2>/dev/null)

$(FUZZERS:%=fuzz/%): fuzz/%: fuzz/objects/tests/fuzz/fuzz_%.o
	$(AM_V_GEN)$(FUZZ_CC) $(FUZZ_SANITIZE) -fsanitize=fuzzer $(AM_LDFLAGS) $(LDFLAGS) -o $@ $^ \
		$(filter-out %.a,$(bin_spot_report_LDADD))

fuzz/platform: $(call fuzz_objects,$(platform_libplatform_a_SOURCES))
fuzz/quantities: fuzz/objects/common/quantity.o
fuzz/tables: $(call fuzz_objects,$(profile_libprofile_a_SOURCES) $(common_libcommon_a_SOURCES))
fuzz/views: $(call fuzz_objects,$(bin_spot_report_SOURCES) $(nodist_bin_spot_report_SOURCES) \
	$(profile_libprofile_a_SOURCES) $(common_libcommon_a_SOURCES) $(platform_libplatform_a_SOURCES) \
	symbols/binary/source_path.c symbols/binary/symbol_name.c)
# Tracing comparisons helps with parsers, but would only slow the views down.
fuzz/objects/analysis/%.o: FUZZ_EXTRAS = -fno-sanitize-coverage=trace-cmp
fuzz/objects/analysis/cli/spot_report.o: FUZZ_EXTRAS = -Dmain=report_main
fuzz/objects/profile/run_rows.o: FUZZ_EXTRAS = -fno-sanitize-coverage=trace-cmp -O1

fuzz/tables.seed: tests/profile-tool
	$(AM_V_GEN)$(MKDIR_P) $(@D) && tests/profile-tool seed >$@
fuzz-tables: fuzz/tables.seed
fuzz-tables: FUZZ_START = -seed_inputs=fuzz/tables.seed
fuzz-platform: FUZZ_START = -seed_inputs=$(srcdir)/tests/fuzz/platform.csv -max_len=1024
fuzz-views: FUZZ_START = -mutate_depth=1

fuzz: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%: fuzz/%
	@$(MKDIR_P) "$(FUZZ_CORPUS)"
	G_SLICE=always-malloc $< -artifact_prefix=$<- -timeout=60 -len_control=0 -print_funcs=0 $(FUZZ_START) \
		$(FUZZ_OPTIONS) "$(FUZZ_CORPUS)"

clean-local: clean-fuzz
clean-fuzz:
	rm -rf fuzz
.PHONY: fuzz clean-fuzz $(FUZZERS:%=fuzz-%)
