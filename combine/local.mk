noinst_LIBRARIES += %D%/libcombine.a
combine_libcombine_a_SOURCES = %D%/combine.c %D%/copies.c %D%/inputs.c %D%/late_files.c
COMBINE_LIBS = %D%/libcombine.a $(SYMBOLS_LIBS)
