/* Corrects each loop's estimated counts by its time samples.
 *
 * Count windows meet a loop that comes and goes more or less often than its share of the time deserves. Time
 * samples are many times as dense, and tell by how much. */
#pragma once

#include "analysis/model/cache/memory_model.h"

/* Changes the counts in `pool`, which are summed over the selection, and lowers their scatter. */
void count_balance_apply(struct memory *memory, const struct report *selection, struct run *pool);
