bin_spot_report_SOURCES += %D%/balance.c %D%/efficiency.c %D%/mpi_sites.c %D%/openmp.c \
	%D%/openmp_parts.c
