lib_libspot_so_SOURCES += %D%/cfi.c %D%/cursor.c %D%/eh_frame.c %D%/expression.c %D%/linkage.c %D%/recover.c \
	%D%/stack.c %D%/unwind.c
