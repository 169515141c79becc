lib_libspot_so_SOURCES += %D%/absence.c %D%/aside.c %D%/lockstep.c %D%/scheduler.c %D%/switch_log.c %D%/waits.c
