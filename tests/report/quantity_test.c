#include "common/quantity.h"
#include "tests/lib/unit.h"

#include <stddef.h>

struct example {
    const char *text;
    uint64_t value;
};

static void check(bool (*parse)(const char *, uint64_t *), const struct example *example)
{
    for (; example->text; example++) {
        uint64_t value = 7;
        CU_ASSERT(parse(example->text, &value));
        CU_ASSERT_EQUAL(value, example->value);
    }
}

static void sizes(void)
{
    check(quantity_parse_size, (struct example[]){{"32K", 32768},
                                                  {"32 KiB", 32768},
                                                  {"1.5mb", 1572864},
                                                  {"1048576", 1048576},
                                                  {" .5G\r\n", 536870912},
                                                  {"64B", 64},
                                                  {"0", 0},
                                                  {"0.1k", 102},
                                                  {NULL, 0}});
}

static void times(void)
{
    check(quantity_parse_time,
          (struct example[]){{"10", 10000000000},
                             {"10s", 10000000000},
                             {"500ms", 500000000},
                             {"2m", 120000000000},
                             {"1.5 H", 5400000000000},
                             {"0.000000001", 1},
                             {"0.33333333333333333333333333333333333333333333", 333333333},
                             {NULL, 0}});
}

static void percents(void)
{
    double share = 0;
    CU_ASSERT(quantity_parse_percent("2.5 %", &share));
    CU_ASSERT_DOUBLE_EQUAL(share, 0.025, 1e-12);
    CU_ASSERT_FALSE(quantity_parse_percent("2s", &share));
}

static void bad_values_leave_the_result_alone(void)
{
    const char *bad[] = {"",
                         " ",
                         ".",
                         "m",
                         "-1",
                         "+1",
                         "1,5",
                         "1e3",
                         "0x10",
                         "1 2",
                         "1mm",
                         "1.2.3",
                         "nan",
                         "9223372036854775808",
                         "99999999999999m",
                         NULL};
    for (const char **text = bad; *text; text++) {
        uint64_t value = 7;
        CU_ASSERT_FALSE(quantity_parse_size(*text, &value));
        CU_ASSERT_FALSE(quantity_parse_time(*text, &value));
        CU_ASSERT_EQUAL(value, 7);
    }
}

CU_TestInfo unit_tests[] = {{"sizes", sizes},
                            {"times", times},
                            {"percents", percents},
                            {"bad values leave the result alone", bad_values_leave_the_result_alone},
                            CU_TEST_INFO_NULL};
