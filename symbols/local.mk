noinst_LIBRARIES += %D%/libsymbols.a
symbols_libsymbols_a_SOURCES = %D%/hot_code.c %D%/hot_source.c %D%/name_rows.c %D%/namer.c %D%/naming.c %D%/outliner.c \
	%D%/operation_rows.c %D%/runtime_samples.c %D%/variable_rows.c
SYMBOLS_LIBS = %D%/libsymbols.a $(PROFILE_LIBS) $(DW_LIBS) $(ZSTD_LIBS) $(DLSYM_LIBS) $(IBERTY_LIBS) $(ZYDIS_LIBS)

include %D%/arch/local.mk
include %D%/binary/local.mk
include %D%/loops/local.mk
include %D%/variables/local.mk
