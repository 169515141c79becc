SHEET_TEST_FILES = $(SHEET_FILES) analysis/base/arguments.c analysis/base/basis.c analysis/base/units.c
REPORT_TEST_FILES = $(SHEET_TEST_FILES) analysis/model/run/facts.c analysis/model/run/profiled_processor.c \
	analysis/model/run/report.c

check_PROGRAMS += %D%/amdahl_test
%C%_amdahl_test_SOURCES = %D%/amdahl_test.c analysis/model/scaling/amdahl.c
%C%_amdahl_test_LDADD = $(UNIT_LIBS) -lm

check_PROGRAMS += %D%/builds_test
%C%_builds_test_SOURCES = %D%/builds_test.c $(REPORT_TEST_FILES) analysis/advice/roofline_step.c \
	analysis/model/program/builds.c
%C%_builds_test_LDADD = $(UNIT_LIBS) $(PLATFORM_LIBS) $(SYMBOLS_LIBS) -lm

check_PROGRAMS += %D%/efficiency_test
%C%_efficiency_test_SOURCES = %D%/efficiency_test.c $(REPORT_TEST_FILES) \
	analysis/model/parallel/efficiency.c analysis/model/run/suspension.c
%C%_efficiency_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS) -lm

check_PROGRAMS += %D%/excerpt_test
%C%_excerpt_test_SOURCES = %D%/excerpt_test.c $(REPORT_TEST_FILES) $(RENDER_FILES) \
	analysis/model/program/excerpt.c analysis/model/program/statements.c analysis/render/html/html_sheet.c \
	analysis/render/html/html_table.c
%C%_excerpt_test_LDADD = $(UNIT_LIBS) $(PROFILE_LIBS) $(JANSSON_LIBS) -lm

check_PROGRAMS += %D%/platform_test
%C%_platform_test_SOURCES = %D%/platform_test.c roofs/quiet.c
%C%_platform_test_LDADD = $(UNIT_LIBS) $(PLATFORM_LIBS)

check_PROGRAMS += %D%/price_rows_test
%C%_price_rows_test_SOURCES = %D%/price_rows_test.c roofs/bandwidths.c roofs/crew.c roofs/node_shape.c \
	roofs/price_rows.c roofs/quiet.c roofs/trials.c
%C%_price_rows_test_LDADD = $(UNIT_LIBS) gauges/libgauges.a $(PLATFORM_LIBS) $(HWLOC_LIBS)

check_PROGRAMS += %D%/prices_test
%C%_prices_test_SOURCES = %D%/prices_test.c $(REPORT_TEST_FILES) analysis/model/cost/prices.c \
	analysis/model/run/placement.c analysis/model/run/platforms.c analysis/model/run/topology.c
%C%_prices_test_LDADD = $(UNIT_LIBS) $(PLATFORM_LIBS) $(PROFILE_LIBS) $(HWLOC_LIBS) -lm

check_PROGRAMS += %D%/profiled_processor_test
%C%_profiled_processor_test_SOURCES = %D%/profiled_processor_test.c $(REPORT_TEST_FILES) \
	analysis/advice/roofline_step.c analysis/model/cache/cache_target.c analysis/model/program/builds.c \
	analysis/model/run/placement.c analysis/model/run/platforms.c analysis/model/run/topology.c
%C%_profiled_processor_test_LDADD = $(UNIT_LIBS) $(PLATFORM_LIBS) $(PROFILE_LIBS) $(HWLOC_LIBS) -lm

check_PROGRAMS += %D%/quantity_test
%C%_quantity_test_LDADD = $(UNIT_LIBS) $(COMMON_LIBS)

check_PROGRAMS += %D%/render_test
%C%_render_test_SOURCES = %D%/render_test.c $(SHEET_TEST_FILES) $(RENDER_FILES)
%C%_render_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS) $(JANSSON_LIBS) $(CSV_LIBS) -lm
