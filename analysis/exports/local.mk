bin_spot_report_SOURCES += \
	%D%/callgrind.c \
	%D%/export.h \
	%D%/extrap.c \
	%D%/folded.c \
	%D%/lines.h
