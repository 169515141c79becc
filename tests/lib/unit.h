/* The frame of a CUnit program. A test file defines `unit_tests`; main runs them and prints TAP. */
#pragma once

#include <CUnit/CUnit.h>

/* Ends with CU_TEST_INFO_NULL. */
extern CU_TestInfo unit_tests[];
