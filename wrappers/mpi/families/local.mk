lib_libspot_so_SOURCES += \
	%D%/family.h \
	%D%/library.c %D%/library.h

# The families.
lib_libspot_so_SOURCES += \
	%D%/open_mpi.c \
	%D%/mpich.c \
	%D%/standard_abi.c
