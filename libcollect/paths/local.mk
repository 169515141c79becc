lib_libspot_so_SOURCES += %D%/call_list.c %D%/path_memo.c %D%/path_tree.c %D%/paths.c
