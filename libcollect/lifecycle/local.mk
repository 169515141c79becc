lib_libspot_so_SOURCES += %D%/company.c %D%/ending.c %D%/first_reading.c %D%/lineage.c %D%/pressure.c %D%/rank.c \
	%D%/startup.c %D%/thread_life.c
