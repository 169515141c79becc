/* Follows the node's energy while a rank runs. Times are CLOCK_MONOTONIC. */
#pragma once

#include "keeper/rank/chunk_walk.h"
#include "profile/profile.h"

struct meter;

/* Never NULL. `launch_id` names the ranks that share the energy; NULL for one on its own. */
struct meter *meter_start(struct chunk_walk walk, const char *launch_id, uint64_t now_ns);
void meter_destroy(struct meter *meter);

/* When meter_tick() has work; UINT64_MAX on a node without counters. */
uint64_t meter_due_ns(const struct meter *meter);
void meter_tick(struct meter *meter, uint64_t now_ns);

/* Reads the counters between two ticks and shares out all that is outstanding, as the rank may be ending. */
void meter_settle(struct meter *meter, uint64_t now_ns);

/* Adds the rows of `energy` and `timeline_energy`. */
void meter_report(const struct meter *meter, struct run *run, uint64_t host);
