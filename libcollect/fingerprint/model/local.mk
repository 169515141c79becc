CACHE_MODEL_FILES = \
	libcollect/fingerprint/model/common.h libcollect/fingerprint/model/globals.h \
	libcollect/fingerprint/model/hardware.c libcollect/fingerprint/model/hardware.h \
	libcollect/fingerprint/model/model.c \
	libcollect/fingerprint/model/objects.c libcollect/fingerprint/model/objects.h \
	libcollect/fingerprint/model/readers.c libcollect/fingerprint/model/readers.h \
	libcollect/fingerprint/model/recency.c libcollect/fingerprint/model/recency.h \
	libcollect/fingerprint/model/selection.c libcollect/fingerprint/model/selection.h \
	libcollect/fingerprint/model/sharing.c libcollect/fingerprint/model/sharing.h \
	libcollect/fingerprint/model/sources.c libcollect/fingerprint/model/sources.h \
	libcollect/fingerprint/model/stays.c libcollect/fingerprint/model/stays.h \
	libcollect/fingerprint/model/strides.c libcollect/fingerprint/model/strides.h \
	libcollect/fingerprint/model/tier.c libcollect/fingerprint/model/tier.h \
	libcollect/fingerprint/model/unbundle.c libcollect/fingerprint/model/unbundle.h

lib_libspot_so_SOURCES += $(CACHE_MODEL_FILES) libcollect/fingerprint/model/globals.c \
	wrappers/libc/allocation.c wrappers/libc/operator_new.c

check_PROGRAMS += tests/unit/cache_model_test
tests_unit_cache_model_test_SOURCES = tests/unit/cache_model_test.c tests/unit/cache_rig.c \
	tests/unit/cache_rig.h profile/schema.c $(CACHE_MODEL_FILES)
tests_unit_cache_model_test_CFLAGS = $(AM_CFLAGS)
tests_unit_cache_model_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS) -lm
