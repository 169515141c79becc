lib_spot_spot_write_SOURCES += %D%/cray.c %D%/ledger.c %D%/meter.c %D%/papi_rapl.c %D%/powercap.c %D%/sensors.c \
	%D%/shares.c
