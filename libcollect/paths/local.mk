lib_libspot_so_SOURCES += \
	%D%/call_list.c %D%/call_list.h \
	%D%/path_tree.c %D%/path_tree.h \
	%D%/paths.c %D%/paths.h
