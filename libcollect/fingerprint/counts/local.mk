if TRANSLATOR
lib_libspot_so_SOURCES += \
	%D%/anchors.c %D%/anchors.h \
	%D%/counts.c %D%/counts.h \
	%D%/estimates.c %D%/estimates.h \
	%D%/pace.c %D%/pace.h
endif
