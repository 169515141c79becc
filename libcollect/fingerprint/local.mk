lib_libspot_so_SOURCES += libcollect/fingerprint/fingerprint.h libcollect/fingerprint/trace.h

if TRANSLATOR
lib_libspot_so_SOURCES += \
	libcollect/fingerprint/anchors.c libcollect/fingerprint/anchors.h \
	libcollect/fingerprint/blocks.c libcollect/fingerprint/blocks.h \
	libcollect/fingerprint/callbacks.c \
	libcollect/fingerprint/counts.c libcollect/fingerprint/counts.h \
	libcollect/fingerprint/epochs.c \
	libcollect/fingerprint/estimates.c libcollect/fingerprint/estimates.h \
	libcollect/fingerprint/looks.c libcollect/fingerprint/looks.h \
	libcollect/fingerprint/pace.c libcollect/fingerprint/pace.h \
	libcollect/fingerprint/probes.c libcollect/fingerprint/probes.h \
	libcollect/fingerprint/schedule.c libcollect/fingerprint/schedule.h \
	libcollect/fingerprint/sequences.c libcollect/fingerprint/sequences.h \
	libcollect/fingerprint/state.h \
	libcollect/fingerprint/trace_buffer.c libcollect/fingerprint/trace_buffer.h \
	libcollect/fingerprint/translator.h \
	libcollect/fingerprint/translators.c \
	libcollect/fingerprint/windows.c \
	libcollect/fingerprint/x86_64/accesses.c \
	libcollect/fingerprint/x86_64/borrow.c \
	libcollect/fingerprint/x86_64/branches.c \
	libcollect/fingerprint/x86_64/builder.c libcollect/fingerprint/x86_64/builder.h \
	libcollect/fingerprint/x86_64/bundles.c libcollect/fingerprint/x86_64/bundles.h \
	libcollect/fingerprint/x86_64/dispatch.c \
	libcollect/fingerprint/x86_64/emit.c libcollect/fingerprint/x86_64/emit.h \
	libcollect/fingerprint/x86_64/far_operands.c libcollect/fingerprint/x86_64/far_operands.h \
	libcollect/fingerprint/x86_64/flops.c \
	libcollect/fingerprint/x86_64/gate.c \
	libcollect/fingerprint/x86_64/instruction.c libcollect/fingerprint/x86_64/instruction.h \
	libcollect/fingerprint/x86_64/measured_loop.c libcollect/fingerprint/x86_64/measured_loop.h \
	libcollect/fingerprint/x86_64/plan.c libcollect/fingerprint/x86_64/plan.h \
	libcollect/fingerprint/x86_64/recover.c \
	libcollect/fingerprint/x86_64/tracing.c \
	libcollect/fingerprint/x86_64/translate.c \
	libcollect/fingerprint/x86_64/zone.c libcollect/fingerprint/x86_64/zone.h \
	libcollect/fingerprint/x86_64/zydis.c libcollect/fingerprint/x86_64/zydis.h

check_PROGRAMS += tests/unit/bundles_test
tests_unit_bundles_test_SOURCES = tests/unit/bundles_test.c libcollect/fingerprint/x86_64/bundles.c
tests_unit_bundles_test_CFLAGS = $(AM_CFLAGS)
tests_unit_bundles_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS)

check_PROGRAMS += tests/unit/estimates_test
tests_unit_estimates_test_SOURCES = tests/unit/estimates_test.c libcollect/fingerprint/blocks.c \
	libcollect/fingerprint/estimates.c libcollect/fingerprint/pace.c
tests_unit_estimates_test_CFLAGS = $(AM_CFLAGS)
tests_unit_estimates_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS) -lm
else
lib_libspot_so_SOURCES += libcollect/fingerprint/absent.c
endif
