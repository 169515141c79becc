symbols_libsymbols_a_SOURCES += %D%/flow.h %D%/mention.h

include %D%/portable/local.mk
include %D%/x86_64/local.mk
