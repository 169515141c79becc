#include "analysis/model/scaling/amdahl.h"
#include "tests/lib/unit.h"

#include <stdlib.h>

#define SIZES 5
#define ROUNDING 1e-9 /* of doubles */

static void recovers_an_exact_law(void)
{
    const struct timing timings[] = {{4, 10 + 90.0 / 4, 0}, {16, 10 + 90.0 / 16, 0}};
    struct amdahl_fit fit;
    CU_ASSERT_FATAL(amdahl_fit(timings, 2, &fit));
    CU_ASSERT_DOUBLE_EQUAL(fit.serial_fraction.value, 0.1, ROUNDING);
    CU_ASSERT_DOUBLE_EQUAL(amdahl_predict(timings, 2, 90).value, 11, ROUNDING);
}

static void ranges_hold_the_truth(void)
{
    srand48(1);
    for (int trial = 0; trial < 1000; trial++) {
        double serial = drand48() / 2;
        struct timing timings[SIZES];
        for (int i = 0; i < SIZES; i++) {
            double cores = 1 << i, noise = 0.9 * LEAST_TIMING_NOISE * (2 * drand48() - 1);
            timings[i] = (struct timing){cores, (serial + (1 - serial) / cores) * (1 + noise), 0};
        }
        struct amdahl_fit fit;
        CU_ASSERT_FATAL(amdahl_fit(timings, SIZES, &fit));
        /* A fraction of up to a half moves by less than the timings' noise. */
        CU_ASSERT_DOUBLE_EQUAL(fit.serial_fraction.value, serial, 0.02);
        CU_ASSERT(fit.serial_fraction.low <= serial && serial <= fit.serial_fraction.high);
        struct fitted_range time = amdahl_predict(timings, SIZES, 64);
        double true_s = serial + (1 - serial) / 64;
        CU_ASSERT(time.low <= true_s && true_s <= time.high);
    }
}

static void neither_clamps_nor_fits_one_size(void)
{
    struct amdahl_fit fit;
    CU_ASSERT_FATAL(amdahl_fit((struct timing[]){{1, 10, 0}, {2, 4, 0}}, 2, &fit));
    CU_ASSERT_DOUBLE_EQUAL(fit.serial_fraction.value, -0.2, ROUNDING);
    CU_ASSERT_FALSE(amdahl_fit((struct timing[]){{2, 10, 0}, {2, 9, 0}}, 2, &fit));
}

CU_TestInfo unit_tests[] = {{"recovers an exact law", recovers_an_exact_law},
                            {"ranges hold the truth", ranges_hold_the_truth},
                            {"neither clamps nor fits one size", neither_clamps_nor_fits_one_size},
                            CU_TEST_INFO_NULL};
