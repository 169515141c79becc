lib_libspot_so_SOURCES += %D%/actions.c %D%/handlers.c %D%/mask.c %D%/signal_stack.c %D%/tick_timer.c
