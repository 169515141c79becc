noinst_LIBRARIES += %D%/libcombine.a
combine_libcombine_a_SOURCES = \
	%D%/combine.c %D%/combine.h \
	%D%/copies.c %D%/copies.h \
	%D%/inputs.c %D%/inputs.h \
	%D%/late_files.c %D%/late_files.h \
	%D%/partners.h
COMBINE_LIBS = %D%/libcombine.a $(SYMBOLS_LIBS)
