lib_spot_spot_write_SOURCES += %D%/chunk_walk.c %D%/interval_sums.c %D%/launch.c %D%/procfs.c %D%/watch.c
