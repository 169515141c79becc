bin_spot_report_SOURCES += \
	%D%/cache_target.c %D%/cache_target.h \
	%D%/count_balance.c %D%/count_balance.h \
	%D%/count_errors.c %D%/count_errors.h \
	%D%/coverage.c %D%/coverage.h \
	%D%/group_sources.c %D%/group_sources.h \
	%D%/leading_cache.c \
	%D%/memory_curves.c \
	%D%/memory_groups.c \
	%D%/memory_model.c %D%/memory_model.h \
	%D%/memory_objects.c \
	%D%/memory_pairs.c \
	%D%/memory_parts.h \
	%D%/memory_steps.c \
	%D%/residence.c %D%/residence.h \
	%D%/room.c %D%/room.h \
	%D%/shared_data.c %D%/shared_data.h \
	%D%/traffic.c \
	%D%/unknowns.c %D%/unknowns.h \
	%D%/walk_evidence.c
