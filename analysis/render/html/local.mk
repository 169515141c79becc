bin_spot_report_SOURCES += %D%/html.c %D%/html_front.c %D%/html_sheet.c %D%/html_table.c

PAGE_FILES = $(srcdir)/%D%/page.html $(srcdir)/%D%/page.css $(srcdir)/%D%/page.js
nodist_bin_spot_report_SOURCES = %D%/page_files.c
%D%/page_files.c: $(srcdir)/%D%/embed.sh $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SHELL) $(srcdir)/%D%/embed.sh $(PAGE_FILES) >$@.tmp && mv $@.tmp $@
CLEANFILES += %D%/page_files.c
EXTRA_DIST += %D%/embed.sh $(PAGE_FILES)
