if TRANSLATOR
lib_libspot_so_SOURCES += %D%/callbacks.c %D%/drain.c %D%/epochs.c %D%/looks.c %D%/probes.c %D%/schedule.c \
	%D%/translators.c %D%/windows.c
else
lib_libspot_so_SOURCES += %D%/absent.c
endif
