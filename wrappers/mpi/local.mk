lib_libspot_so_SOURCES += \
	%D%/call.h \
	%D%/entry.c %D%/entry.h \
	%D%/handles.c %D%/handles.h \
	%D%/intercept.c %D%/intercept.h \
	%D%/milestones.c %D%/milestones.h \
	%D%/polls.c %D%/polls.h \
	%D%/requests.c %D%/requests.h \
	%D%/tally.c %D%/tally.h \
	%D%/transfer.c %D%/transfer.h \
	%D%/unseen.c \
	%D%/world.c %D%/world.h \
	%D%/wrapper.h

lib_libspot_so_LDFLAGS += -Wl,--version-script=$(srcdir)/%D%/versions.map
EXTRA_DIST += %D%/versions.map

nodist_lib_libspot_so_SOURCES = %D%/generated.c
%D%/generated.c: %D%/generate.awk %D%/calls.txt
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) -f $(srcdir)/%D%/generate.awk $(srcdir)/%D%/calls.txt >$@.tmp && mv $@.tmp $@
CLEANFILES += %D%/generated.c
EXTRA_DIST += %D%/calls.txt %D%/generate.awk

include %D%/families/local.mk
