check_PROGRAMS += %D%/call_list_test
%C%_call_list_test_SOURCES = %D%/call_list_test.c libcollect/paths/call_list.c
%C%_call_list_test_LDADD = $(UNIT_LIBS)

check_PROGRAMS += %D%/function_name_test
%C%_function_name_test_SOURCES = %D%/function_name_test.c libcollect/trigger/function_name.c
%C%_function_name_test_LDADD = $(UNIT_LIBS) -ldl

check_PROGRAMS += %D%/unwind_test
%C%_unwind_test_SOURCES = %D%/unwind_test.c libcollect/base/kernel.c libcollect/unwind/cfi.c libcollect/unwind/cursor.c \
	libcollect/unwind/eh_frame.c libcollect/unwind/expression.c libcollect/unwind/stack.c libcollect/unwind/unwind.c
# Reading a stack word by word is what ASan exists to catch.
%C%_unwind_test_CFLAGS = $(AM_CFLAGS) -fno-sanitize=address
%C%_unwind_test_LDFLAGS = $(SANITIZE)
%C%_unwind_test_LDADD = $(UNIT_LIBS) -lm
