SELECTION_VECTOR_FILES = %D%/selection_vectors.c
lib_libspot_so_SOURCES += $(SELECTION_VECTOR_FILES)
