noinst_LIBRARIES += %D%/libcommon.a
common_libcommon_a_SOURCES = %D%/node_load.c %D%/outfile.c %D%/outlines.c %D%/quantity.c %D%/stream.c %D%/tool.c
COMMON_LIBS = %D%/libcommon.a $(GLIB_LIBS)
