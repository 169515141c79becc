lib_libspot_so_SOURCES += %D%/allocation.c %D%/code.c %D%/descriptors.c %D%/exec.c %D%/file_callers.c %D%/libraries.c \
	%D%/memory_locks.c %D%/other_allocators.c %D%/signal_actions.c %D%/signal_masks.c %D%/spawn.c %D%/system_calls.c \
	%D%/thread_calls.c %D%/weak_references.c

include %D%/blocking/local.mk
