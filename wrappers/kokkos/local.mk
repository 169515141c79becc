lib_libspot_so_SOURCES += %D%/earlier_callbacks.c %D%/kokkos_symbols.c %D%/zeroed_words.c \
	%D%/tool_events.c %D%/tool_offer.c %D%/view_labels.c
