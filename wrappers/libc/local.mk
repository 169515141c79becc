lib_libspot_so_SOURCES += \
	%D%/allocation.c \
	%D%/code.c %D%/code.h \
	%D%/descriptors.c %D%/descriptors.h \
	%D%/exec.c \
	%D%/libraries.c \
	%D%/memory_locks.c \
	%D%/operator_new.c \
	%D%/signal_actions.c \
	%D%/signal_masks.c \
	%D%/spawn.c \
	%D%/system_calls.c \
	%D%/thread_calls.c \
	%D%/weak_references.c %D%/weak_references.h

include %D%/blocking/local.mk
