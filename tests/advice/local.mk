check_PROGRAMS += %D%/folding_test
%C%_folding_test_SOURCES = %D%/folding_test.c analysis/advice/folding.c analysis/advice/issue.c
%C%_folding_test_LDADD = $(MODEL_TEST_LIBS)
%C%_folding_test_DEPENDENCIES = $(MODEL_TEST_NEEDS)

check_PROGRAMS += %D%/subscripts_test
%C%_subscripts_test_SOURCES = %D%/subscripts_test.c analysis/advice/code/subscripts.c analysis/base/matches.c
%C%_subscripts_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS)
