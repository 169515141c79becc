check_LIBRARIES = %D%/libunit.a
tests_lib_libunit_a_SOURCES = %D%/unit.c %D%/unit.h
# A unit test links this beside its own file.
UNIT_LIBS = %D%/libunit.a $(CUNIT_LIBS)

noinst_PROGRAMS += tests/profile-tool
tests_profile_tool_SOURCES = %D%/profile_tool.c %D%/random_run.c %D%/random_run.h
tests_profile_tool_LDADD = $(PROFILE_LIBS)
