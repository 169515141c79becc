noinst_LIBRARIES += roofs/libplatform.a
roofs_libplatform_a_SOURCES = \
	roofs/platform.c roofs/platform.h \
	roofs/platform_read.c \
	roofs/typed_table.c roofs/typed_table.h
PLATFORM_LIBS = roofs/libplatform.a $(CSV_LIBS) $(GLIB_LIBS) -lm

bin_PROGRAMS += bin/spot-roofs
bin_spot_roofs_SOURCES = \
	roofs/crew.c roofs/crew.h \
	roofs/main.c \
	roofs/measure.c roofs/measure.h \
	roofs/quiet.c roofs/quiet.h
bin_spot_roofs_LDADD = roofs/libkernels.a profile/libprofile.a $(PLATFORM_LIBS) $(HWLOC_LIBS)

# Without the sanitizers, which would be what is measured.
noinst_LIBRARIES += roofs/libkernels.a
roofs_libkernels_a_SOURCES = roofs/kernels.c roofs/kernels.h
roofs_libkernels_a_CFLAGS = $(WARNINGS)

dist_man_MANS += man/spot-roofs.1

check_PROGRAMS += tests/unit/platform_test
tests_unit_platform_test_SOURCES = tests/unit/platform_test.c roofs/quiet.c
tests_unit_platform_test_LDADD = $(UNIT_LIBS) profile/libprofile.a $(PLATFORM_LIBS)
