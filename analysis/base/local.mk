bin_spot_report_SOURCES += %D%/arguments.c %D%/basis.c %D%/matches.c %D%/slots.c %D%/spelling.c %D%/units.c
