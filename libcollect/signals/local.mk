lib_libspot_so_SOURCES += \
	%D%/actions.c %D%/actions.h \
	%D%/handlers.c \
	%D%/mask.c \
	%D%/signal_stack.c \
	%D%/signals.h \
	%D%/tick_timer.c %D%/tick_timer.h
