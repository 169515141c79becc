lib_libspot_so_SOURCES += \
	%D%/company.c %D%/company.h \
	%D%/first_reading.c \
	%D%/lineage.c %D%/lineage.h \
	%D%/pressure.c %D%/pressure.h
