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
preload_PROGRAMS =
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
EXTRA_DIST += $(shell cd $(srcdir) && find analysis combine common gauges keeper libcollect merge platform profile roofs \
	symbols wrappers -name '*.h' -o -name '*.def')

# Each folder has a local.mk for its own sources, in which %D% is that folder.
include common/local.mk
include profile/local.mk
include platform/local.mk
include gauges/local.mk
include symbols/local.mk
include combine/local.mk
include libcollect/local.mk
include wrappers/local.mk
include keeper/local.mk
include merge/local.mk
include roofs/local.mk
include analysis/local.mk
include scripts/local.mk
include jobs/local.mk
include packaging/local.mk
include tests/local.mk
include bench/local.mk
