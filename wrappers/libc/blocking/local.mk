lib_libspot_so_SOURCES += %D%/blocking.c %D%/blocking_files.c %D%/blocking_locks.c %D%/blocking_sleeps.c \
	%D%/file_metadata.c %D%/file_opening.c %D%/file_requests.c %D%/streams.c %D%/transfers.c

lib_libspot_so_LDFLAGS += -Wl,--version-script=$(srcdir)/%D%/blocking.map
EXTRA_DIST += %D%/blocking.map
