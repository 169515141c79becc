private_PROGRAMS += lib/spot/spot-write
lib_spot_spot_write_SOURCES = %D%/brief_prices.c %D%/keeper.c %D%/node_check.c %D%/node_topology.c %D%/rank_file.c \
	%D%/resident_sizes.c %D%/settle.c %D%/spare_memory.c %D%/snapshot.c %D%/spot_write.c %D%/timeline_absences.c \
	%D%/timeline_fit.c
lib_spot_spot_write_SOURCES += %D%/memory_history.c %D%/memory_watch.c
lib_spot_spot_write_SOURCES += libcollect/protocol/interval_rows.c libcollect/protocol/launchers.c libcollect/protocol/perf.c \
	libcollect/protocol/segment.c
lib_spot_spot_write_LDADD = gauges/libgauges.a platform/libplatform.a $(PROFILE_LIBS) $(HWLOC_LIBS) -ldl -lm -lpthread -lrt

include %D%/energy/local.mk
include %D%/events/local.mk
include %D%/rank/local.mk
