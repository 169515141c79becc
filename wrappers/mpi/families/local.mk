lib_libspot_so_SOURCES += %D%/library.c

# The families.
lib_libspot_so_SOURCES += %D%/open_mpi.c %D%/mpich.c %D%/standard_abi.c
