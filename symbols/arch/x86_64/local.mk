if TRANSLATOR
symbols_libsymbols_a_SOURCES += %D%/decode_flow.c
endif
