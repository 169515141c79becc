noinst_LIBRARIES += %D%/libplatform.a
platform_libplatform_a_SOURCES = \
	%D%/platform.c %D%/platform.h \
	%D%/platform_read.c \
	%D%/typed_table.c %D%/typed_table.h
PLATFORM_LIBS = %D%/libplatform.a $(COMMON_LIBS) $(CSV_LIBS) -lm

include %D%/arch/local.mk
