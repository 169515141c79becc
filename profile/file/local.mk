profile_libprofile_a_SOURCES += \
	%D%/fit.c %D%/fit.h \
	%D%/hdf5_form.h \
	%D%/hdf5_inflate.c \
	%D%/hdf5_read.c \
	%D%/hdf5_write.c \
	%D%/isolated_read.c \
	%D%/pack.c \
	%D%/packed.h \
	%D%/profile_file.h \
	%D%/unpack.c
