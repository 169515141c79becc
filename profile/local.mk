noinst_LIBRARIES += %D%/libprofile.a
profile_libprofile_a_SOURCES = \
	%D%/event_ratios.c %D%/event_ratios.h \
	%D%/keys.h \
	%D%/profile.c %D%/profile.h \
	%D%/run.c \
	%D%/run_check.c \
	%D%/run_coarsen.c %D%/run_coarsen.h \
	%D%/run_fold.c \
	%D%/run_rows.c \
	%D%/run_store.h \
	%D%/run_thin.c \
	%D%/spread.c %D%/spread.h
PROFILE_LIBS = %D%/libprofile.a $(COMMON_LIBS) $(HDF5_LIBS) $(DEFLATE_LIBS)

include %D%/file/local.mk
include %D%/tables/local.mk
