/* Passes only if it was compiled with the flags of a cunit.pc that came after the first configure. */
#include "tests/lib/unit.h"

#ifndef CAME_LATE
#define CAME_LATE 0
#endif

static void test_flags(void)
{
    CU_ASSERT(CAME_LATE);
}

CU_TestInfo unit_tests[] = {{"flags", test_flags}, CU_TEST_INFO_NULL};
