CACHE_MODEL_FILES = \
	%D%/cache_model.c %D%/cache_model.h \
	%D%/evenness.c %D%/evenness.h \
	%D%/hardware.c %D%/hardware.h \
	%D%/joint_memory.h \
	%D%/readers.c %D%/readers.h \
	%D%/recency.c %D%/recency.h \
	%D%/selection.c %D%/selection.h \
	%D%/sharing.c %D%/sharing.h \
	%D%/sources.c %D%/sources.h \
	%D%/stays.c %D%/stays.h \
	%D%/strides.c %D%/strides.h \
	%D%/tier.c %D%/tier.h \
	%D%/unbundle.c %D%/unbundle.h
lib_libspot_so_SOURCES += $(CACHE_MODEL_FILES)
