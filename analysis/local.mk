# Sheets, and the formats that need no profile.
SHEET_FILES = \
	analysis/arguments.c analysis/arguments.h \
	analysis/arrays.h \
	analysis/basis.c analysis/basis.h \
	analysis/chart.c analysis/chart.h \
	analysis/sheet.c analysis/sheet.h \
	analysis/units.c analysis/units.h \
	analysis/render/csv.c \
	analysis/render/json.c analysis/render/json.h \
	analysis/render/markup.c analysis/render/markup.h \
	analysis/render/render.h \
	analysis/render/scale.c analysis/render/scale.h \
	analysis/render/svg.c analysis/render/svg.h \
	analysis/render/svg_flame.c \
	analysis/render/svg_xy.c \
	analysis/render/text.c analysis/render/text.h \
	analysis/render/text_chart.c \
	analysis/render/text_table.c \
	analysis/render/words.c analysis/render/words.h

bin_spot_report_SOURCES += $(SHEET_FILES) \
	analysis/command.c analysis/command.h \
	analysis/main.c \
	analysis/numbers.h \
	analysis/output.c analysis/output.h \
	analysis/overview.h \
	analysis/own_output.c analysis/own_output.h \
	analysis/page.c analysis/page.h \
	analysis/report.c analysis/report.h \
	analysis/trust.c analysis/trust.h \
	analysis/unknown.c analysis/unknown.h \
	analysis/view.c analysis/view.h \
	analysis/model/default_run.c analysis/model/default_run.h \
	analysis/model/facts.c analysis/model/facts.h \
	analysis/model/hidden_waits.c analysis/model/hidden_waits.h \
	analysis/model/names.c analysis/model/names.h \
	analysis/render/html.c analysis/render/html.h \
	analysis/render/html_front.c \
	analysis/render/html_sheet.c \
	analysis/render/html_table.c \
	analysis/views/hot_functions.c \
	analysis/views/runs.c \
	analysis/views/summary.c
bin_spot_report_LDADD = $(NAMING_LIBS) $(HWLOC_LIBS) $(JANSSON_LIBS) $(CSV_LIBS) -lm

PAGE_FILES = $(srcdir)/analysis/render/page/page.html $(srcdir)/analysis/render/page/page.css \
	$(srcdir)/analysis/render/page/page.js
nodist_bin_spot_report_SOURCES += analysis/render/page_files.c
CLEANFILES += analysis/render/page_files.c
EXTRA_DIST += analysis/render/embed.sh $(PAGE_FILES)

analysis/render/page_files.c: $(srcdir)/analysis/render/embed.sh $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(srcdir)/analysis/render/embed.sh $(PAGE_FILES) >$@.tmp && mv $@.tmp $@

dist_man_MANS += man/libspot.7 man/spot-report.1

check_PROGRAMS += tests/unit/render_test
tests_unit_render_test_SOURCES = tests/unit/render_test.c $(SHEET_FILES)
tests_unit_render_test_LDADD = $(UNIT_LIBS) $(GLIB_LIBS) $(JANSSON_LIBS) $(CSV_LIBS) -lm
