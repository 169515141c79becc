if TRANSLATOR
lib_libspot_so_SOURCES += %D%/block_plan.c %D%/borrow.c %D%/branches.c %D%/builder.c %D%/bundles.c %D%/dispatch.c \
	%D%/far_operands.c %D%/gate.c %D%/measured_loop.c %D%/native_state.c %D%/subnormals.c %D%/tracing.c %D%/translate.c %D%/zone.c
endif
