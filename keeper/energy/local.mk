lib_spot_spot_write_SOURCES += \
	%D%/cray.c \
	%D%/ledger.c %D%/ledger.h \
	%D%/meter.c %D%/meter.h \
	%D%/papi_rapl.c \
	%D%/powercap.c \
	%D%/sensors.c %D%/sensors.h \
	%D%/shares.c %D%/shares.h
