check_PROGRAMS += %D%/interval_rows_test
%C%_interval_rows_test_SOURCES = %D%/interval_rows_test.c libcollect/protocol/interval_rows.c
%C%_interval_rows_test_LDADD = $(UNIT_LIBS)
