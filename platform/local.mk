noinst_LIBRARIES += %D%/libplatform.a
platform_libplatform_a_SOURCES = %D%/platform.c %D%/platform_read.c %D%/price_list.c %D%/typed_table.c
PLATFORM_LIBS = %D%/libplatform.a $(COMMON_LIBS) $(CSV_LIBS) -lm
