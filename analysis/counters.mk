bin_spot_report_SOURCES += \
	analysis/model/counts.c analysis/model/counts.h \
	analysis/model/energy.c analysis/model/energy.h \
	analysis/model/turns.c analysis/model/turns.h \
	analysis/views/counters.c \
	analysis/views/energy.c \
	analysis/views/energy_overview.c
