/* Sharing energy among the rows of `samples` in a running rank's segment, by the CPU time that each gained.
 */
#pragma once

#include "keeper/rank/chunk_walk.h"

struct shares;

struct shares *shares_create(struct chunk_walk walk);
void shares_destroy(struct shares *shares);

/* Notes which rows have gained time since the last call, and returns the rank's CPU time since then. That
 * includes trace windows, which have no samples, so that their energy goes to no row. */
uint64_t shares_collect(struct shares *shares);

/* Gives the rows that the last shares_collect() noted this much for each nanosecond. */
void shares_pay(struct shares *shares, double uj_per_ns);
