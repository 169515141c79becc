/* Finds the same loops in two runs, which may be of different builds. */
#pragma once

#include "analysis/model/cache/memory_model.h"

/* One of the two is NULL for a loop that only one run has. */
struct loop_pair {
    const struct program_loop *before, *after;
};

/* struct loop_pair for every loop of both runs. Loops pair up within functions of one name and at one depth:
 * by the text of their first line, then by their order if as many are left on both sides, then by their
 * distance from the function's start. Addresses play no part. The caller owns the array. */
GArray *loop_pairs_find(struct report *before, struct report *after);
