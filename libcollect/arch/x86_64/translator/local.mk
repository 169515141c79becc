if TRANSLATOR
lib_libspot_so_SOURCES += \
	%D%/block_plan.c %D%/block_plan.h \
	%D%/borrow.c \
	%D%/branches.c \
	%D%/builder.c %D%/builder.h \
	%D%/bundles.c %D%/bundles.h \
	%D%/dispatch.c \
	%D%/far_operands.c %D%/far_operands.h \
	%D%/gate.c \
	%D%/measured_loop.c %D%/measured_loop.h \
	%D%/native_state.c \
	%D%/tracing.c \
	%D%/translate.c \
	%D%/zone.c %D%/zone.h
endif
