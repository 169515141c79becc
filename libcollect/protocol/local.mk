lib_libspot_so_SOURCES += \
	%D%/event_plan.h \
	%D%/launchers.c %D%/launchers.h \
	%D%/perf.c %D%/perf.h \
	%D%/segment.c %D%/segment.h \
	%D%/sensor_paths.h \
	%D%/stops.h
