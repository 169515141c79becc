bin_spot_report_SOURCES += \
	analysis/model/cache_target.c analysis/model/cache_target.h \
	analysis/model/count_balance.c analysis/model/count_balance.h \
	analysis/model/count_errors.c analysis/model/count_errors.h \
	analysis/model/memory.c analysis/model/memory.h \
	analysis/model/memory_coverage.c analysis/model/memory_coverage.h \
	analysis/model/memory_curves.c \
	analysis/model/memory_groups.c \
	analysis/model/memory_objects.c \
	analysis/model/memory_pairs.c \
	analysis/model/memory_parts.h \
	analysis/model/memory_room.c analysis/model/memory_room.h \
	analysis/model/memory_shared.c analysis/model/memory_shared.h \
	analysis/model/memory_sources.c analysis/model/memory_sources.h \
	analysis/model/memory_steps.c \
	analysis/model/memory_traffic.c \
	analysis/model/memory_unknowns.c analysis/model/memory_unknowns.h \
	analysis/model/memory_walks.c \
	analysis/model/memory_residence.c analysis/model/memory_residence.h \
	analysis/views/curves.c \
	analysis/views/groups.c \
	analysis/views/loops.c \
	analysis/views/memory_columns.c analysis/views/memory_columns.h \
	analysis/views/memory_overview.c \
	analysis/views/objects.c
