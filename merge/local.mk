noinst_LIBRARIES += merge/libnaming.a
merge_libnaming_a_SOURCES = \
	merge/binary.c merge/binary.h \
	merge/debug_info.c merge/debug_info.h \
	merge/demangle.c merge/demangle.h \
	merge/elf_file.c merge/elf_file.h \
	merge/flow.h merge/span.h merge/relay.h \
	merge/inputs.c merge/inputs.h \
	merge/late_files.c merge/late_files.h \
	merge/line_header.c merge/line_header.h \
	merge/loops.c merge/loops.h merge/loop_lines.c merge/machine_loop.h \
	merge/merge.c merge/merge.h \
	merge/naming.c merge/naming.h merge/source.c \
	merge/nest.c merge/nest.h \
	merge/plan.c merge/plan.h \
	merge/runtime_samples.c merge/runtime_samples.h \
	merge/sections.c merge/sections.h \
	merge/source_files.c merge/source_files.h \
	merge/source_text.c merge/source_text.h \
	merge/symbols.c merge/symbols.h \
	merge/team.c merge/team.h
if TRANSLATOR
merge_libnaming_a_SOURCES += merge/flow_x86_64.c
else
merge_libnaming_a_SOURCES += merge/flow_none.c
endif
merge_libnaming_a_CPPFLAGS = $(AM_CPPFLAGS) -DBIN_TO_LIB='"$(BIN_TO_LIB)"'
NAMING_LIBS = merge/libnaming.a $(PROFILE_LIBS) $(DW_LIBS) $(ZSTD_LIBS) $(DLSYM_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS)

bin_PROGRAMS += bin/spot-merge
bin_spot_merge_SOURCES = merge/main.c merge/redact.c merge/redact.h merge/slurm_energy.c merge/slurm_energy.h
bin_spot_merge_LDADD = $(NAMING_LIBS)

# The relay is the one program that the MPI compiler builds, and automake knows only one C compiler.
EXTRA_DIST += merge/relay.c
if PARALLEL_MERGE
relaydir = $(privatedir)
relay_SCRIPTS = lib/spot/spot-merge-mpi
CLEANFILES += lib/spot/spot-merge-mpi
endif
lib/spot/spot-merge-mpi: merge/relay.c merge/relay.h profile/stream.c profile/stream.h
	@$(MKDIR_P) lib/spot
	$(AM_V_GEN)$(MPICC) $(AM_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(AM_LDFLAGS) $(LDFLAGS) -o $@ \
		$(srcdir)/merge/relay.c $(srcdir)/profile/stream.c

dist_man_MANS += man/spot-merge.1

check_PROGRAMS += tests/unit/naming_test
tests_unit_naming_test_LDADD = $(UNIT_LIBS) $(NAMING_LIBS)
