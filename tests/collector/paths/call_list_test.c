#include "libcollect/paths/call_list.h"
#include "tests/lib/unit.h"

#include <stdlib.h>
#include <string.h>

#define SITES 12

static struct call_list list;

static void keeps_a_stack_without_recursion(void)
{
    call_list_clear(&list);
    for (uint64_t code = 1; code <= CALL_LIST_CAPACITY; code++)
        call_list_add(&list, code);
    CU_ASSERT_EQUAL_FATAL(list.count, CALL_LIST_CAPACITY);
    for (unsigned i = 0; i < list.count; i++)
        CU_ASSERT_EQUAL(list.codes[i], i + 1);
}

static void keeps_both_ends_of_a_long_stack(void)
{
    call_list_clear(&list);
    for (uint64_t code = 1; code <= 5000; code++)
        call_list_add(&list, code);
    unsigned gaps = 0;
    for (unsigned i = 0; i < list.count; i++)
        gaps += list.codes[i] == UNKNOWN_CALLS_CODE;
    CU_ASSERT_EQUAL(list.codes[0], 1);
    CU_ASSERT_EQUAL(list.codes[list.count - 1], 5000);
    CU_ASSERT_EQUAL(gaps, 1);
}

static void folding_loses_no_site_and_invents_no_arc(void)
{
    srand48(1);
    for (int trial = 0; trial < 500; trial++) {
        bool arcs[SITES + 1][SITES + 1] = {0}, on_stack[SITES + 1] = {0}, on_list[SITES + 1] = {0};
        uint64_t code = 0;
        call_list_clear(&list);
        for (long depth = 1 + lrand48() % 3000; depth > 0; depth--) {
            uint64_t next = 1 + (code + lrand48() % 2) % (1 + trial % SITES);
            on_stack[next] = arcs[code][next] = true;
            call_list_add(&list, code = next);
        }
        for (unsigned i = 0; i < list.count; i++) {
            on_list[list.codes[i]] = true;
            CU_ASSERT(arcs[i ? list.codes[i - 1] : 0][list.codes[i]]);
        }
        CU_ASSERT(memcmp(on_stack, on_list, sizeof on_list) == 0);
        CU_ASSERT_EQUAL(list.codes[list.count - 1], code);
        CU_ASSERT(list.count <= SITES * SITES);
    }
}

CU_TestInfo unit_tests[] = {
    {"keeps a stack without recursion", keeps_a_stack_without_recursion},
    {"keeps both ends of a long stack", keeps_both_ends_of_a_long_stack},
    {"folding loses no site and invents no arc", folding_loses_no_site_and_invents_no_arc},
    CU_TEST_INFO_NULL};
