lib_spot_spot_write_SOURCES += \
	%D%/chunk_walk.c %D%/chunk_walk.h \
	%D%/launch.c %D%/launch.h \
	%D%/procfs.c %D%/procfs.h \
	%D%/watch.c %D%/watch.h
