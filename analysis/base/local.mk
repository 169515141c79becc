bin_spot_report_SOURCES += \
	%D%/arguments.c %D%/arguments.h \
	%D%/arrays.h \
	%D%/basis.c %D%/basis.h \
	%D%/numbers.h \
	%D%/spelling.c %D%/spelling.h \
	%D%/units.c %D%/units.h
