check_PROGRAMS += %D%/fit_test
%C%_fit_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS)

check_PROGRAMS += %D%/keeper_test
%C%_keeper_test_SOURCES = %D%/keeper_test.c keeper/events/formula.c keeper/rank/chunk_walk.c
%C%_keeper_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS)
