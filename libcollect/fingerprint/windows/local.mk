if TRANSLATOR
lib_libspot_so_SOURCES += \
	%D%/callbacks.c %D%/callbacks.h \
	%D%/drain.c %D%/drain.h \
	%D%/epochs.c \
	%D%/looks.c %D%/looks.h \
	%D%/probes.c %D%/probes.h \
	%D%/schedule.c %D%/schedule.h \
	%D%/translators.c \
	%D%/window_state.h \
	%D%/windows.c
else
lib_libspot_so_SOURCES += %D%/absent.c
endif
