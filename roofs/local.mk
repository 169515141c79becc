bin_PROGRAMS += bin/spot-roofs
bin_spot_roofs_SOURCES = \
	%D%/bandwidths.c %D%/bandwidths.h \
	%D%/crew.c %D%/crew.h \
	%D%/measure.c %D%/measure.h \
	%D%/node_shape.c %D%/node_shape.h \
	%D%/quiet.c %D%/quiet.h \
	%D%/spot_roofs.c \
	%D%/trials.c %D%/trials.h
bin_spot_roofs_LDADD = %D%/libkernels.a $(PLATFORM_LIBS) $(HWLOC_LIBS)
dist_man_MANS += man/spot-roofs.1

include %D%/arch/local.mk
