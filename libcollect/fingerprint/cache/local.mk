CACHE_MODEL_FILES = %D%/cache_model.c %D%/evenness.c %D%/hardware.c %D%/readers.c %D%/recency.c %D%/selection.c \
	%D%/shadow.c %D%/sharing.c %D%/sources.c %D%/stays.c %D%/strides.c %D%/tier.c %D%/trip_gaps.c %D%/unbundle.c
lib_libspot_so_SOURCES += $(CACHE_MODEL_FILES)
