lib_libspot_so_SOURCES += %D%/detour.c %D%/opcodes.c %D%/processor.c %D%/registers.c %D%/signal_frame.c \
	%D%/stack_switch.S

include %D%/selection/local.mk
