lib_libspot_so_SOURCES += %D%/detour.c %D%/detour_landing.S %D%/opcodes.c %D%/processor.c %D%/registers.c \
	%D%/signal_frame.c %D%/stack_switch.S

include %D%/instructions/local.mk
include %D%/selection/local.mk
include %D%/translator/local.mk
