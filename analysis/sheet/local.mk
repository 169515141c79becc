SHEET_FILES = \
	%D%/chart.c %D%/chart.h \
	%D%/document.c %D%/document.h \
	%D%/page.c %D%/page.h \
	%D%/sheet.c %D%/sheet.h \
	%D%/words.c %D%/words.h
bin_spot_report_SOURCES += $(SHEET_FILES)
