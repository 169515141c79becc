# These take the models as spot-report has compiled them.
MODEL_OBJECTS = $(filter analysis/base/% analysis/sheet/% analysis/model/%,$(bin_spot_report_OBJECTS))
MODEL_TEST_LIBS = $(MODEL_OBJECTS) $(UNIT_LIBS) $(bin_spot_report_LDADD)
MODEL_TEST_NEEDS = $(MODEL_OBJECTS) tests/lib/libunit.a $(bin_spot_report_DEPENDENCIES)

check_PROGRAMS += %D%/chains_test
%C%_chains_test_LDADD = $(MODEL_TEST_LIBS)
%C%_chains_test_DEPENDENCIES = $(MODEL_TEST_NEEDS)

check_PROGRAMS += %D%/demands_test
%C%_demands_test_LDADD = $(MODEL_TEST_LIBS)
%C%_demands_test_DEPENDENCIES = $(MODEL_TEST_NEEDS)

check_PROGRAMS += %D%/time_fit_test
%C%_time_fit_test_LDADD = $(MODEL_TEST_LIBS)
%C%_time_fit_test_DEPENDENCIES = $(MODEL_TEST_NEEDS)

if ARCH_X86_64
if TRANSLATOR
check_PROGRAMS += %D%/operation_test
%C%_operation_test_SOURCES = %D%/operation_test.c %D%/x86_64_operations.S
%C%_operation_test_LDADD = $(UNIT_LIBS) $(SYMBOLS_LIBS)
endif
endif
