noinst_LIBRARIES += %D%/libcommon.a
common_libcommon_a_SOURCES = \
	%D%/divisor.h \
	%D%/node_load.c %D%/node_load.h \
	%D%/outfile.c %D%/outfile.h \
	%D%/quantity.c %D%/quantity.h \
	%D%/registry.h \
	%D%/stream.c %D%/stream.h \
	%D%/tool.c %D%/tool.h
COMMON_LIBS = %D%/libcommon.a $(GLIB_LIBS)
