/* What the keeper adds to the rank's own books of its memory: what only the kernel knows, how the holders
 * grow, and when a checkpoint should not wait. */
#pragma once

#include "keeper/rank/chunk_walk.h"
#include "keeper/rank/procfs.h"
#include "profile/profile.h"

struct memory_watch;

/* Also tells the rank whether it may ask the kernel which pages are resident. Before the keeper has threads.
 */
struct memory_watch *memory_watch_start(struct chunk_walk first_chunk);
void memory_watch_destroy(struct memory_watch *watch);

/* Times are of CLOCK_MONOTONIC. */
uint64_t memory_watch_due_ns(const struct memory_watch *watch);

/* Takes a reading, at the latest when one is due. True if the memory has grown so much since the last copy
 * that the next should be written now: a job that runs out of it may lose its keepers too. */
bool memory_watch_note(struct memory_watch *watch, struct procfs_memory memory, uint64_t now_ns);

/* Before each copy. Returns the rank's largest resident size so far, or 0. */
uint64_t memory_watch_settle(struct memory_watch *watch, uint64_t now_ns, bool is_gone);

/* Completes the tables of memory in a run that has the rank's own rows, and its row in `ranks`. */
void memory_watch_report(const struct memory_watch *watch, struct run *run);
