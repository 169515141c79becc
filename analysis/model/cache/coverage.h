/* The errors that come from windows having seen only parts of the run. bench/accuracy/figures checks them. */
#pragma once

#include "analysis/model/cache/unknowns.h"

/* The lines that a sampled one stands for in each tier, unless its stack was full. */
static const double usual_sample_lines[TIERS] = {32, 128, 512};

struct coverage {
    const struct unknowns *unknowns;
    double traced_threads;
    double traced_share; /* of a loop's accesses, for those that the long windows met */
    bool spans_step;     /* they met nearly all loops, and so all calls of each */
};

struct coverage coverage_of(const struct memory *memory, const struct unknowns *unknowns);

/* Sets the run_error of the group's points, and widens their range. Needs its measured curves too. */
void coverage_add_errors(const struct coverage *coverage, struct access_group *group);

/* Whether the group goes through whole runs of lines, by a stride or by indexes that leave few bytes out. */
bool group_sweeps(const struct access_group *group, unsigned size);
