/* What each holder of a rank's memory had, at a fixed number of moments that spread out as the run goes on.
 */
#pragma once

#include "keeper/rank/chunk_walk.h"
#include "profile/profile.h"

struct memory_history;

/* Times are of CLOCK_MONOTONIC. */
struct memory_history *memory_history_create(struct chunk_walk first_chunk, uint64_t start_ns);
void memory_history_destroy(struct memory_history *history);

uint64_t memory_history_due_ns(const struct memory_history *history);

/* Takes the readings that are due. `resident_bytes` is the whole rank's. */
void memory_history_read(struct memory_history *history, uint64_t now_ns, uint64_t resident_bytes);

/* Adds to `memory_ranks`, and to `memory_histories` for the holders in the run that matter. */
void memory_history_report(const struct memory_history *history, struct run *run, uint64_t rank);
