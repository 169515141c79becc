if ARCH_X86_64
symbols_libsymbols_a_SOURCES += %D%/operand_search.c
if TRANSLATOR
symbols_libsymbols_a_SOURCES += %D%/decode_effects.c %D%/decode_flow.c %D%/decode_operation.c
endif
endif
