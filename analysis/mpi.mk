bin_spot_report_SOURCES += \
	analysis/advice/kinds/mpi_imbalance.c \
	analysis/advice/kinds/mpi_small_messages.c \
	analysis/model/balance.c analysis/model/balance.h \
	analysis/model/efficiency.c analysis/model/efficiency.h \
	analysis/model/mpi_sites.c analysis/model/mpi_sites.h \
	analysis/model/site_copies.c analysis/model/site_copies.h \
	analysis/model/spreads.c analysis/model/spreads.h \
	analysis/views/efficiency_overview.c \
	analysis/views/mpi.c \
	analysis/views/threads.c \
	analysis/views/traffic.c

check_PROGRAMS += tests/unit/efficiency_test
tests_unit_efficiency_test_SOURCES = tests/unit/efficiency_test.c \
	analysis/basis.c analysis/chart.c analysis/report.c analysis/arguments.c analysis/sheet.c analysis/units.c \
	analysis/model/efficiency.c analysis/model/facts.c analysis/model/hidden_waits.c \
	analysis/model/suspension.c analysis/render/words.c
tests_unit_efficiency_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS) -lm
