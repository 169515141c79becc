bin_spot_report_SOURCES += \
	%D%/cache_target.c %D%/cache_target.h \
	%D%/count_balance.c %D%/count_balance.h \
	%D%/count_errors.c %D%/count_errors.h \
	%D%/leading_cache.c \
	%D%/memory_coverage.c %D%/memory_coverage.h \
	%D%/memory_curves.c \
	%D%/memory_groups.c \
	%D%/memory_model.c %D%/memory_model.h \
	%D%/memory_objects.c \
	%D%/memory_pairs.c \
	%D%/memory_parts.h \
	%D%/memory_residence.c %D%/memory_residence.h \
	%D%/memory_room.c %D%/memory_room.h \
	%D%/memory_shared.c %D%/memory_shared.h \
	%D%/memory_sources.c %D%/memory_sources.h \
	%D%/memory_steps.c \
	%D%/memory_traffic.c \
	%D%/memory_unknowns.c %D%/memory_unknowns.h \
	%D%/memory_walks.c
