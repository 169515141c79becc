lib_libspot_so_SOURCES += %D%/accounts.c %D%/block_sampling.c %D%/globals.c %D%/heap.c %D%/inventory.c %D%/inventory_lock.c \
	%D%/live_blocks.c %D%/objects.c %D%/resident_pages.c %D%/small_blocks.c %D%/survey.c
