lib_libspot_so_SOURCES += \
	%D%/company.c %D%/company.h \
	%D%/ending.c \
	%D%/first_reading.c \
	%D%/lifecycle.h \
	%D%/lineage.c %D%/lineage.h \
	%D%/pressure.c %D%/pressure.h \
	%D%/rank.c %D%/rank.h \
	%D%/startup.c \
	%D%/thread_life.c %D%/thread_life.h
