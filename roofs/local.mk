bin_PROGRAMS += bin/spot-roofs
bin_spot_roofs_SOURCES = %D%/bandwidths.c %D%/crew.c %D%/measure.c %D%/node_shape.c %D%/price_rows.c %D%/quiet.c \
	%D%/spot_roofs.c %D%/trials.c
bin_spot_roofs_LDADD = gauges/libgauges.a $(PLATFORM_LIBS) $(HWLOC_LIBS)
dist_man_MANS += man/spot-roofs.1
