noinst_LIBRARIES += %D%/libsymbols.a
symbols_libsymbols_a_SOURCES = \
	%D%/hot_source.c %D%/hot_source.h \
	%D%/name_rows.c %D%/name_rows.h \
	%D%/namer.c %D%/namer.h \
	%D%/naming.c %D%/naming.h \
	%D%/outliner.c %D%/outliner.h \
	%D%/runtime_samples.c %D%/runtime_samples.h
SYMBOLS_LIBS = %D%/libsymbols.a $(PROFILE_LIBS) $(DW_LIBS) $(ZSTD_LIBS) $(DLSYM_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS)

include %D%/arch/local.mk
include %D%/binary/local.mk
include %D%/loops/local.mk
