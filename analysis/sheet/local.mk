SHEET_FILES = %D%/chart.c %D%/document.c %D%/page.c %D%/sheet.c %D%/short_names.c %D%/words.c
bin_spot_report_SOURCES += $(SHEET_FILES)
