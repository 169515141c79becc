/* Ways to give up a run's lightest rows. Each keeps the sums over a table, and returns whether a row went.
 * A row's weight is the largest share that it has of any sum. */
#pragma once

#include "profile/profile.h"

/* Sums under code 0 the instructions that have no row of weight `share`, and likewise the lighter calls.
 * A lighter reuse forgets where it came from. */
bool run_coarsen_code(struct run *run, double share);

/* In each thread but the main one: gathers the samples and counts lighter than `share` of the thread on some
 * of their rows, and leaves the lighter waits unattributed. Then drops the paths that nothing names. */
bool run_coarsen_times(struct run *run, double share);
