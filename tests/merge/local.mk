check_PROGRAMS += %D%/naming_test
%C%_naming_test_LDADD = $(UNIT_LIBS) $(SYMBOLS_LIBS)

check_PROGRAMS += %D%/profile_test
%C%_profile_test_SOURCES = %D%/profile_test.c tests/lib/random_run.c
%C%_profile_test_LDADD = $(UNIT_LIBS) $(COMBINE_LIBS)
