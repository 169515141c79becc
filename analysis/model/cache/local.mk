bin_spot_report_SOURCES += %D%/cache_target.c %D%/count_balance.c %D%/count_errors.c %D%/coverage.c \
	%D%/group_sources.c %D%/leading_cache.c %D%/memory_curves.c %D%/memory_groups.c %D%/memory_model.c \
	%D%/memory_objects.c %D%/memory_pairs.c %D%/memory_steps.c %D%/residence.c %D%/room.c %D%/shared_data.c \
	%D%/traffic.c %D%/unknowns.c %D%/walk_evidence.c
