bin_spot_report_SOURCES += \
	analysis/exports/callgrind.c \
	analysis/exports/folded.c \
	analysis/exports/lines.h \
	analysis/model/call_queries.c analysis/model/call_tree.c analysis/model/call_tree.h \
	analysis/model/suspension.c analysis/model/suspension.h \
	analysis/model/time_basis.c analysis/model/time_basis.h \
	analysis/views/call_columns.c analysis/views/call_columns.h \
	analysis/views/callgraph.c \
	analysis/views/functions.c \
	analysis/views/paths.c
