profile_libprofile_a_SOURCES += %D%/fit.c %D%/hdf5_inflate.c %D%/hdf5_read.c %D%/hdf5_write.c %D%/isolated_read.c \
	%D%/pack.c %D%/unpack.c
