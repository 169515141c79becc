/* The tables `dependences` and `gaps`, for this folder. They tell of the code, so all ranks and threads
 * count. */
#pragma once

#include "analysis/model/run/report.h"

/* Never NULL. With a `store` of 0: the load's looks, and its dependences on stores that had no room. */
const struct dependences_row *sighted_dependences(struct report *report, uint64_t load, uint64_t store);

/* One instruction's position less another's, in the same trip. */
struct sighted_gap {
    double trips; /* 0 if no sampled trip had both */
    double least_bytes, most_bytes;
};

/* While both were in one block of memory. */
struct sighted_gap sighted_gap_within(struct report *report, uint64_t code, uint64_t other);

/* Between their offsets, in one block or in two; NAN unless it is constant. */
double sighted_offset_gap_bytes(struct report *report, uint64_t code, uint64_t other);

/* The sampled trips in which the instruction had a gap to some other. */
double sighted_trips(struct report *report, uint64_t code);

static inline bool gap_is_constant(struct sighted_gap gap)
{
    return gap.trips > 0 && gap.least_bytes == gap.most_bytes;
}
