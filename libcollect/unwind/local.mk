lib_libspot_so_SOURCES += \
	%D%/cfi.c %D%/cfi.h \
	%D%/cursor.c %D%/cursor.h \
	%D%/eh_frame.c %D%/eh_frame.h \
	%D%/expression.c %D%/expression.h \
	%D%/linkage.c %D%/linkage.h \
	%D%/recover.c %D%/recover.h \
	%D%/stack.c %D%/stack.h \
	%D%/unwind.c %D%/unwind.h
