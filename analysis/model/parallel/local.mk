bin_spot_report_SOURCES += \
	%D%/balance.c %D%/balance.h \
	%D%/efficiency.c %D%/efficiency.h \
	%D%/hidden_waits.c %D%/hidden_waits.h \
	%D%/mpi_sites.c %D%/mpi_sites.h \
	%D%/openmp.c %D%/openmp.h \
	%D%/openmp_parts.c %D%/openmp_parts.h
