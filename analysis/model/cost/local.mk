bin_spot_report_SOURCES += %D%/chain_graph.c %D%/chains.c %D%/core_work.c %D%/demands.c %D%/machine_code.c %D%/time_fit.c %D%/verdict.c \
	%D%/verdict_words.c %D%/prices.c
