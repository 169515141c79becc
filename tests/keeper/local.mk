check_PROGRAMS += %D%/brief_prices_test
%C%_brief_prices_test_SOURCES = %D%/brief_prices_test.c keeper/brief_prices.c keeper/spare_memory.c
%C%_brief_prices_test_LDADD = $(UNIT_LIBS) gauges/libgauges.a platform/libplatform.a $(PROFILE_LIBS) -lm

check_PROGRAMS += %D%/fit_test
%C%_fit_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS)

check_PROGRAMS += %D%/keeper_test
%C%_keeper_test_SOURCES = %D%/keeper_test.c keeper/events/formula.c keeper/rank/chunk_walk.c
%C%_keeper_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS)
