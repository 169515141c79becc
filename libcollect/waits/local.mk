lib_libspot_so_SOURCES += \
	%D%/absence.c %D%/absence.h \
	%D%/aside.c %D%/aside.h \
	%D%/lockstep.c %D%/lockstep.h \
	%D%/scheduler.c %D%/scheduler.h \
	%D%/switch_log.c %D%/switch_log.h \
	%D%/waits.c %D%/waits.h
