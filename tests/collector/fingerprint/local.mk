check_PROGRAMS += %D%/cache_model_test
%C%_cache_model_test_SOURCES = %D%/cache_model_test.c %D%/cache_rig.c %D%/cache_rig.h \
	$(CACHE_MODEL_FILES) $(SELECTION_VECTOR_FILES) libcollect/heap/objects.c libcollect/heap/small_blocks.c \
	libcollect/state/translation.c \
	profile/tables/schema.c
%C%_cache_model_test_CFLAGS = $(AM_CFLAGS)
%C%_cache_model_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS) -lm

if TRANSLATOR
check_PROGRAMS += %D%/bundles_test
%C%_bundles_test_SOURCES = %D%/bundles_test.c libcollect/arch/x86_64/translator/bundles.c
%C%_bundles_test_CFLAGS = $(AM_CFLAGS)
%C%_bundles_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS)

check_PROGRAMS += %D%/estimates_test
%C%_estimates_test_SOURCES = %D%/estimates_test.c libcollect/fingerprint/code/blocks.c \
	libcollect/fingerprint/counts/estimates.c libcollect/fingerprint/counts/pace.c
%C%_estimates_test_CFLAGS = $(AM_CFLAGS)
%C%_estimates_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS) -lm
endif
