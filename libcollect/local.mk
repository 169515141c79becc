lib_libspot_so_SOURCES += \
	profile/quantity.c profile/schema.c \
	libcollect/clock.c libcollect/clock.h \
	libcollect/company.c libcollect/company.h \
	libcollect/cpus.c libcollect/cpus.h \
	libcollect/decimal.h \
	libcollect/dynamic.c libcollect/dynamic.h \
	libcollect/interpose.c libcollect/interpose.h \
	libcollect/keeper.c libcollect/keeper.h \
	libcollect/kernel.c libcollect/kernel.h \
	libcollect/launchers.c libcollect/launchers.h \
	libcollect/lineage.c libcollect/lineage.h \
	libcollect/memory.c libcollect/memory.h \
	libcollect/module_file.c libcollect/module_file.h \
	libcollect/modules.c libcollect/modules.h \
	libcollect/pressure.c libcollect/pressure.h \
	libcollect/process.c libcollect/process.h \
	libcollect/stops.h \
	libcollect/program.c libcollect/program.h \
	libcollect/recording.c libcollect/recording.h \
	libcollect/registers.c libcollect/registers.h \
	libcollect/restraint.c libcollect/restraint.h \
	libcollect/rows.c libcollect/rows.h \
	libcollect/segment.c libcollect/segment.h \
	libcollect/settings.c libcollect/settings.h \
	libcollect/thread.c libcollect/thread.h libcollect/thread_clock.c \
	libcollect/warn.c libcollect/warn.h \
	libcollect/sampler/sampler.c libcollect/sampler/sampler.h \
	libcollect/signals/actions.c libcollect/signals/actions.h \
	libcollect/signals/handlers.c libcollect/signals/mask.c libcollect/signals/signals.h \
	libcollect/signals/stack.c \
	wrappers/libc/code.c wrappers/libc/code.h \
	wrappers/libc/descriptors.c wrappers/libc/descriptors.h \
	wrappers/libc/exec.c wrappers/libc/libraries.c wrappers/libc/memory_locks.c \
	wrappers/libc/signal_actions.c wrappers/libc/signal_masks.c wrappers/libc/spawn.c \
	wrappers/libc/system_calls.c wrappers/libc/threads.c \
	wrappers/libc/weak_references.c wrappers/libc/weak_references.h
