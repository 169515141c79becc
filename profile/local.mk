noinst_LIBRARIES += %D%/libprofile.a
profile_libprofile_a_SOURCES = \
	%D%/coarsen.c %D%/coarsen.h \
	%D%/event_ratios.c %D%/event_ratios.h \
	%D%/fit.c %D%/fit.h \
	%D%/fold.c \
	%D%/internal.h \
	%D%/keys.h \
	%D%/profile.c %D%/profile.h \
	%D%/run_check.c \
	%D%/run_rows.c \
	%D%/spread.c %D%/spread.h \
	%D%/thin.c
PROFILE_LIBS = %D%/libprofile.a $(COMMON_LIBS) $(HDF5_LIBS) $(DEFLATE_LIBS)

include %D%/file/local.mk
include %D%/tables/local.mk
