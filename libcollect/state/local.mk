lib_libspot_so_SOURCES += \
	%D%/code_changes.c %D%/code_changes.h \
	%D%/keeper_link.c %D%/keeper_link.h \
	%D%/link_maps.c %D%/link_maps.h \
	%D%/module_file.c %D%/module_file.h \
	%D%/modules.c %D%/modules.h \
	%D%/parts.h \
	%D%/process.c %D%/process.h \
	%D%/recording.c %D%/recording.h \
	%D%/restraint.c %D%/restraint.h \
	%D%/rows.c %D%/rows.h \
	%D%/settings.c %D%/settings.h \
	%D%/thread.c %D%/thread.h \
	%D%/thread_clock.c \
	%D%/translation.c %D%/translation.h \
	%D%/warn.c %D%/warn.h
