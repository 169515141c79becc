lib_spot_spot_write_SOURCES += %D%/chunk_walk.c %D%/launch.c %D%/procfs.c %D%/watch.c
