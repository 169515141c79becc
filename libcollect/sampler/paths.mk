# Call paths, waits, and SPOT_START_AT.
lib_libspot_so_SOURCES += \
	libcollect/sampler/absence.c libcollect/sampler/absence.h \
	libcollect/sampler/aside.c libcollect/sampler/aside.h \
	libcollect/sampler/call_list.c libcollect/sampler/call_list.h \
	libcollect/sampler/lockstep.c libcollect/sampler/lockstep.h \
	libcollect/sampler/path_tree.c libcollect/sampler/path_tree.h \
	libcollect/sampler/paths.c libcollect/sampler/paths.h \
	libcollect/sampler/scheduler.c libcollect/sampler/scheduler.h \
	libcollect/sampler/trigger/name.c libcollect/sampler/trigger/name.h \
	libcollect/sampler/trigger/symbols.c libcollect/sampler/trigger/symbols.h \
	libcollect/sampler/trigger/trigger.c \
	libcollect/sampler/trigger/tripwire.c libcollect/sampler/trigger/tripwire.h \
	libcollect/sampler/trigger/tripwire_landing.S \
	libcollect/sampler/unwind/capture.h \
	libcollect/sampler/unwind/cfi.c libcollect/sampler/unwind/cfi.h \
	libcollect/sampler/unwind/cursor.h \
	libcollect/sampler/unwind/eh_frame.c libcollect/sampler/unwind/eh_frame.h \
	libcollect/sampler/unwind/expression.c libcollect/sampler/unwind/expression.h \
	libcollect/sampler/unwind/recover.c libcollect/sampler/unwind/recover.h \
	libcollect/sampler/unwind/stack.c libcollect/sampler/unwind/stack.h \
	libcollect/sampler/unwind/unwind.c libcollect/sampler/unwind/unwind.h \
	libcollect/sampler/waits.c libcollect/sampler/waits.h \
	wrappers/libc/blocking.c wrappers/libc/blocking.h \
	wrappers/libc/blocking_files.c \
	wrappers/libc/blocking_locks.c \
	wrappers/libc/blocking_sleeps.c \
	wrappers/libc/transfers.c wrappers/libc/transfers.h
lib_libspot_so_LDFLAGS += -Wl,--version-script=$(srcdir)/wrappers/libc/blocking.map
EXTRA_DIST += wrappers/libc/blocking.map

check_PROGRAMS += tests/unit/call_list_test tests/unit/function_name_test tests/unit/unwind_test
tests_unit_call_list_test_SOURCES = tests/unit/call_list_test.c libcollect/sampler/call_list.c
tests_unit_call_list_test_LDADD = $(UNIT_LIBS)
tests_unit_function_name_test_SOURCES = tests/unit/function_name_test.c libcollect/sampler/trigger/name.c
tests_unit_function_name_test_LDADD = $(UNIT_LIBS) -ldl
tests_unit_unwind_test_SOURCES = tests/unit/unwind_test.c \
	libcollect/sampler/unwind/cfi.c libcollect/sampler/unwind/eh_frame.c libcollect/sampler/unwind/expression.c \
	libcollect/sampler/unwind/stack.c libcollect/sampler/unwind/unwind.c
# Reading a stack word by word is what ASan exists to catch.
tests_unit_unwind_test_CFLAGS = $(AM_CFLAGS) -fno-sanitize=address
tests_unit_unwind_test_LDFLAGS = $(SANITIZE)
tests_unit_unwind_test_LDADD = $(UNIT_LIBS) -lm
