noinst_LIBRARIES += %D%/libmerge.a
merge_libmerge_a_SOURCES = \
	%D%/inputs.c %D%/inputs.h \
	%D%/late_files.c %D%/late_files.h \
	%D%/merge.c %D%/merge.h \
	%D%/merge_plan.c %D%/merge_plan.h \
	%D%/redact.c %D%/redact.h \
	%D%/relay.h \
	%D%/slurm_energy.c %D%/slurm_energy.h \
	%D%/team.c %D%/team.h
merge_libmerge_a_CPPFLAGS = $(AM_CPPFLAGS) -DBIN_TO_LIB='"$(BIN_TO_LIB)"'
MERGE_LIBS = %D%/libmerge.a $(SYMBOLS_LIBS)

bin_PROGRAMS += bin/spot-merge
bin_spot_merge_SOURCES = %D%/spot_merge.c
bin_spot_merge_LDADD = $(MERGE_LIBS)
dist_man_MANS += man/spot-merge.1

# The relay is the one program that the MPI compiler builds, and automake knows only one C compiler.
EXTRA_DIST += %D%/relay.c
if PARALLEL_MERGE
relaydir = $(privatedir)
relay_SCRIPTS = lib/spot/spot-merge-mpi
CLEANFILES += lib/spot/spot-merge-mpi
endif
lib/spot/spot-merge-mpi: %D%/relay.c %D%/relay.h common/stream.c common/stream.h
	@$(MKDIR_P) lib/spot
	$(AM_V_GEN)$(MPICC) $(AM_CPPFLAGS) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) $(AM_LDFLAGS) $(LDFLAGS) -o $@ \
		$(srcdir)/%D%/relay.c $(srcdir)/common/stream.c
