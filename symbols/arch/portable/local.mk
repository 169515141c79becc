if !ARCH_X86_64
symbols_libsymbols_a_SOURCES += %D%/no_mention.c
endif
if !TRANSLATOR
symbols_libsymbols_a_SOURCES += %D%/no_effects.c %D%/no_flow.c %D%/no_operation.c
endif
