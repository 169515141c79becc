private_PROGRAMS += lib/spot/spot-write
lib_spot_spot_write_SOURCES = \
	%D%/checkpoints.h \
	%D%/keeper.c %D%/keeper.h \
	%D%/node_check.c %D%/node_check.h \
	%D%/node_topology.c %D%/node_topology.h \
	%D%/rank_file.c %D%/rank_file.h \
	%D%/settle.c %D%/settle.h \
	%D%/snapshot.c %D%/snapshot.h \
	%D%/spot_write.c
lib_spot_spot_write_SOURCES += libcollect/protocol/launchers.c libcollect/protocol/perf.c libcollect/protocol/segment.c
lib_spot_spot_write_LDADD = $(PROFILE_LIBS) $(HWLOC_LIBS) -ldl -lm -lpthread -lrt

include %D%/energy/local.mk
include %D%/events/local.mk
include %D%/rank/local.mk
