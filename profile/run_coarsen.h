/* Gives up a run's lightest rows, as each table's enum fit_method says. Both calls keep the sums over a
 * table, and return whether a row went. A row's weight is the largest share that it has of any sum, and it is
 * light below `share`. */
#pragma once

#include "profile/profile.h"

/* The tables that pool, with weights among all their rows. */
bool run_coarsen_code(struct run *run, double share);

/* The other tables, with weights within each thread. */
bool run_coarsen_times(struct run *run, double share);
