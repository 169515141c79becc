bin_spot_report_SOURCES += \
	%D%/arguments.c %D%/arguments.h \
	%D%/arrays.h \
	%D%/basis.c %D%/basis.h \
	%D%/numbers.h \
	%D%/report.c %D%/report.h \
	%D%/units.c %D%/units.h
