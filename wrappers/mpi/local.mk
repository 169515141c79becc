lib_libspot_so_SOURCES += \
	wrappers/api/pause.c \
	wrappers/tail_call.c wrappers/tail_call.h \
	wrappers/mpi/call.h wrappers/mpi/wrapper.h \
	wrappers/mpi/family.c wrappers/mpi/family.h \
	wrappers/mpi/handles.c wrappers/mpi/handles.h \
	wrappers/mpi/intercept.c \
	wrappers/mpi/marks.c wrappers/mpi/marks.h \
	wrappers/mpi/polls.c wrappers/mpi/polls.h \
	wrappers/mpi/requests.c wrappers/mpi/requests.h \
	wrappers/mpi/tally.c wrappers/mpi/tally.h \
	wrappers/mpi/transfer.c wrappers/mpi/transfer.h \
	wrappers/mpi/unseen.c \
	wrappers/mpi/world.c wrappers/mpi/world.h
nodist_lib_libspot_so_SOURCES += wrappers/mpi/generated.c

wrappers/mpi/generated.c: wrappers/mpi/generate.awk wrappers/mpi/calls.txt
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(AWK) -f $(srcdir)/wrappers/mpi/generate.awk $(srcdir)/wrappers/mpi/calls.txt >$@.tmp && mv $@.tmp $@

include_HEADERS += wrappers/api/spot.h wrappers/api/spot.f90

CLEANFILES += wrappers/mpi/generated.c
EXTRA_DIST += wrappers/mpi/calls.txt wrappers/mpi/generate.awk wrappers/mpi/versions.map
