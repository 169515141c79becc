lib_libspot_so_SOURCES += \
	%D%/detour.h \
	%D%/opcodes.h \
	%D%/processor.h \
	%D%/registers.h \
	%D%/signal_frame.h \
	%D%/system_call_numbers.h

if ARCH_X86_64
include %D%/x86_64/local.mk
endif
if ARCH_AARCH64
include %D%/aarch64/local.mk
endif
