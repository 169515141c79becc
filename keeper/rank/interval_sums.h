/* An amount that the keeper measures from time to time, by interval of the rank's timeline. Times are
 * CLOCK_MONOTONIC. */
#pragma once

#include "libcollect/protocol/segment.h"
#include "profile/tables/constants.h"

#include <stddef.h>

struct interval_sums {
    uint64_t start_ns, start_boot_ns; /* the rank's, as in its segment */
    uint64_t width_ns;
    struct interval_sum {
        uint64_t interval; /* 0 if nothing was measured in it */
        uint64_t measured_ns, peak;
        double amount;
    } all[TIMELINE_INTERVALS];
};

void interval_sums_start(struct interval_sums *sums, const struct segment *segment);

/* Spreads `amount` evenly over that time. `reading` is what was found at its end. */
void interval_sums_add(struct interval_sums *sums, uint64_t from_ns, uint64_t until_ns, double amount,
                       uint64_t reading);
