private_PROGRAMS += lib/spot/spot-write
lib_spot_spot_write_SOURCES = \
	libcollect/launchers.c libcollect/segment.c \
	libcollect/writer/main.c \
	libcollect/writer/ancestry.c libcollect/writer/ancestry.h \
	libcollect/writer/check.c libcollect/writer/check.h \
	libcollect/writer/chunks.c libcollect/writer/chunks.h \
	libcollect/writer/keeper.c libcollect/writer/keeper.h \
	libcollect/writer/launch.c libcollect/writer/launch.h \
	libcollect/writer/output.c libcollect/writer/output.h \
	libcollect/writer/schedule.h \
	libcollect/writer/settle.c libcollect/writer/settle.h \
	libcollect/writer/snapshot.c libcollect/writer/snapshot.h \
	libcollect/writer/topology.c libcollect/writer/topology.h \
	libcollect/writer/watch.c libcollect/writer/watch.h \
	libcollect/counters/formula.c libcollect/counters/formula.h \
	libcollect/counters/grouping.c libcollect/counters/grouping.h \
	libcollect/counters/papi.c libcollect/counters/papi.h \
	libcollect/counters/perf.c libcollect/counters/perf.h \
	libcollect/counters/plan.h \
	libcollect/counters/planner.c libcollect/counters/planner.h \
	libcollect/energy/cray.c libcollect/energy/papi.c libcollect/energy/powercap.c \
	libcollect/energy/ledger.c libcollect/energy/ledger.h \
	libcollect/energy/meter.c libcollect/energy/meter.h \
	libcollect/energy/sensors.c libcollect/energy/sensors.h \
	libcollect/energy/shares.c libcollect/energy/shares.h
lib_spot_spot_write_LDADD = $(PROFILE_LIBS) $(HWLOC_LIBS) -ldl -lm -lpthread -lrt

check_PROGRAMS += tests/unit/keeper_test
tests_unit_keeper_test_SOURCES = tests/unit/keeper_test.c libcollect/counters/formula.c libcollect/writer/chunks.c
tests_unit_keeper_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS)
