bin_PROGRAMS += bin/spot-roofs
bin_spot_roofs_SOURCES = \
	%D%/crew.c %D%/crew.h \
	%D%/measure.c %D%/measure.h \
	%D%/quiet.c %D%/quiet.h \
	%D%/spot_roofs.c
bin_spot_roofs_LDADD = %D%/libkernels.a $(PLATFORM_LIBS) $(HWLOC_LIBS)
dist_man_MANS += man/spot-roofs.1

# Without the sanitizers, which would be what is measured.
noinst_LIBRARIES += %D%/libkernels.a
roofs_libkernels_a_SOURCES = %D%/kernels.c %D%/kernels.h
roofs_libkernels_a_CFLAGS = $(WARNINGS)
