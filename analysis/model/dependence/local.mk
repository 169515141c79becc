bin_spot_report_SOURCES += %D%/carried_values.c %D%/dependences.c %D%/distances.c %D%/legal_fusion.c \
	%D%/legal_nests.c %D%/legal_passes.c %D%/legal_vectors.c %D%/loop_body.c %D%/loop_calls.c \
	%D%/objections.c
