lib_libspot_so_SOURCES += %D%/code_changes.c %D%/keeper_link.c %D%/link_maps.c %D%/module_file.c %D%/modules.c \
	%D%/process.c %D%/recording.c %D%/restraint.c %D%/rows.c %D%/settings.c %D%/thread.c %D%/thread_clock.c \
	%D%/translation.c %D%/warn.c
