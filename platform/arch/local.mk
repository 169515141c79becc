platform_libplatform_a_SOURCES += %D%/kernel_names.h
