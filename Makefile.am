# One make for the whole tree. The build folder has the shape of an installation (bin/, lib/, lib/spot/),
# so everything runs from it as it does when installed.
ACLOCAL_AMFLAGS = -I m4
AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)
ARFLAGS = cr
WARNINGS = -std=gnu11 -Wall -Wextra $(WERROR)

# Offline tools and unit tests take these defaults.
AM_CFLAGS = $(WARNINGS) $(SANITIZE) $(GLIB_CFLAGS) $(HDF5_CFLAGS) $(HWLOC_CFLAGS) $(DW_CFLAGS) \
	$(JANSSON_CFLAGS) $(CUNIT_CFLAGS)

# libspot.so has flags of its own, and so gets no run path.
AM_LDFLAGS = $(RUN_PATH)

# automake installs programs only into folders of its own choosing, unless they go by another name.
preloaddir = $(libdir)
privatedir = $(libdir)/spot

bin_PROGRAMS =
bin_SCRIPTS =
preload_PROGRAMS = lib/libspot.so
private_PROGRAMS =
noinst_LIBRARIES =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
include_HEADERS =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
# scripts/build writes these.
DISTCLEANFILES = config.built config.lock config.options
# Naming the folder bench would run the target of that name.
EXTRA_DIST = .clang-format .clang-tidy autogen.sh $(call in_source,bench/*)

lib_libspot_so_SOURCES =
nodist_lib_libspot_so_SOURCES =
lib_libspot_so_CFLAGS = $(WARNINGS) -fPIC -fvisibility=hidden -ftls-model=initial-exec -fexceptions \
	-fno-math-errno -U_FORTIFY_SOURCE
lib_libspot_so_CCASFLAGS = -fPIC
# Lazy binding would run the loader inside signal handlers.
lib_libspot_so_LDFLAGS = -shared -static-libgcc -Wl,-soname,libspot.so -Wl,-z,now -Wl,-z,nodelete \
	-Wl,-z,noexecstack -Wl,--as-needed
# This must be the first version script: see wrappers/mpi/wrapper.h.
lib_libspot_so_LDFLAGS += -Wl,--version-script=$(srcdir)/wrappers/mpi/versions.map
lib_libspot_so_LDADD = -ldl -lpthread

bin_PROGRAMS += bin/spot-report
bin_spot_report_SOURCES =
nodist_bin_spot_report_SOURCES =

# A unit test links this beside its own file.
UNIT_LIBS = tests/libunit.a $(CUNIT_LIBS)

include profile/local.mk
include libcollect/local.mk
include libcollect/sampler/paths.mk
include libcollect/fingerprint/local.mk
include libcollect/fingerprint/model/local.mk
include libcollect/counters/local.mk
include libcollect/writer/local.mk
include wrappers/mpi/local.mk
include wrappers/openmp/local.mk
include merge/local.mk
include analysis/local.mk
include analysis/cache.mk
include analysis/advice.mk
include analysis/mpi.mk
include analysis/openmp.mk
include analysis/paths.mk
include analysis/counters.mk
include analysis/roofline.mk
include analysis/scaling.mk
include roofs/local.mk
include scripts/local.mk
include scripts/completion/local.mk
include scripts/run.mk
include scripts/sweep.mk
include jobs/local.mk
include packaging/local.mk
include tests/local.mk
include bench/local.mk
