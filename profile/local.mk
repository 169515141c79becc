noinst_LIBRARIES += profile/libprofile.a
profile_libprofile_a_SOURCES = \
	profile/divisor.h profile/ids.h profile/keys.h profile/registry.h profile/internal.h \
	profile/profile.c profile/profile.h \
	profile/quantity.c profile/quantity.h \
	profile/event_ratios.c profile/event_ratios.h \
	profile/node_load.c profile/node_load.h \
	profile/rows.c \
	profile/schema.c profile/schema.h \
	profile/check.c profile/fold.c profile/read.c profile/thin.c \
	profile/coarsen.c profile/coarsen.h profile/fit.c profile/fit.h \
	profile/hdf5_form.h profile/hdf5_inflate.c profile/hdf5_read.c profile/hdf5_write.c \
	profile/packed.h profile/pack.c profile/unpack.c \
	profile/spread.c profile/spread.h \
	profile/outfile.c profile/outfile.h \
	profile/stream.c profile/stream.h \
	profile/tool.c profile/tool.h
PROFILE_LIBS = profile/libprofile.a $(GLIB_LIBS) $(HDF5_LIBS) $(DEFLATE_LIBS)

EXTRA_DIST += $(wildcard $(srcdir)/profile/tables/*)

check_PROGRAMS += tests/unit/quantity_test
tests_unit_quantity_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS)

check_PROGRAMS += tests/unit/profile_test
tests_unit_profile_test_SOURCES = tests/unit/profile_test.c tests/unit/random_run.c tests/unit/random_run.h
tests_unit_profile_test_LDADD = $(UNIT_LIBS) $(NAMING_LIBS)

check_PROGRAMS += tests/unit/fit_test
tests_unit_fit_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS)

noinst_PROGRAMS += tests/profile-tool
tests_profile_tool_SOURCES = tests/profile_tool.c tests/unit/random_run.c
tests_profile_tool_LDADD = $(PROFILE_LIBS)

# Rewrites the reference at the end of the page from the declarations.
table-docs: tests/profile-tool
	{ $(SED) '/^<!-- make table-docs/q' $(srcdir)/docs/file-format.md && tests/profile-tool tables && \
		$(AWK) -f $(srcdir)/profile/tables/enums.awk $(sort $(wildcard $(srcdir)/profile/tables/*.h)); } >$@.new
	mv $@.new $(srcdir)/docs/file-format.md
.PHONY: table-docs

include tests/fuzz/local.mk
