/* The FLOPs of each interval: those that its windows counted, and their rate for its work outside them. The
 * second part is scaled so that the sum is the summary's, which corrects for loops that windows met unevenly.
 */
#pragma once

#include "analysis/model/timeline/intervals.h"

/* Sets `flops` and `flops_basis`, once times and top functions are known. */
void flop_rates_apply(struct report *report, uint64_t rank, struct run_intervals *intervals);
