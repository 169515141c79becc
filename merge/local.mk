bin_PROGRAMS += bin/spot-merge
bin_spot_merge_SOURCES = %D%/redact.c %D%/slurm_energy.c %D%/spot_merge.c %D%/team.c
bin_spot_merge_CPPFLAGS = $(AM_CPPFLAGS) -DBIN_TO_LIB='"$(BIN_TO_LIB)"'
bin_spot_merge_LDADD = $(COMBINE_LIBS)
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
