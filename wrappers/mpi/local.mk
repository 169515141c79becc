lib_libspot_so_SOURCES += %D%/entry.c %D%/given_files.c %D%/handles.c %D%/intercept.c %D%/milestones.c %D%/polls.c %D%/requests.c \
	%D%/tally.c %D%/transfer.c %D%/unseen.c %D%/world.c

lib_libspot_so_LDFLAGS += -Wl,--version-script=$(srcdir)/%D%/versions.map
EXTRA_DIST += %D%/versions.map

nodist_lib_libspot_so_SOURCES = %D%/generated.c
%D%/generated.c: %D%/generate.awk %D%/calls.txt
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) -f $(srcdir)/%D%/generate.awk $(srcdir)/%D%/calls.txt >$@.tmp && mv $@.tmp $@
CLEANFILES += %D%/generated.c
EXTRA_DIST += %D%/calls.txt %D%/generate.awk

include %D%/families/local.mk
