noinst_LIBRARIES += %D%/libprofile.a
profile_libprofile_a_SOURCES = %D%/event_ratios.c %D%/io_families.c %D%/profile.c %D%/run.c %D%/run_check.c %D%/run_coarsen.c \
	%D%/run_fold.c %D%/run_rows.c %D%/run_thin.c %D%/spread.c
PROFILE_LIBS = %D%/libprofile.a $(COMMON_LIBS) $(HDF5_LIBS) $(DEFLATE_LIBS)

include %D%/file/local.mk
include %D%/tables/local.mk
