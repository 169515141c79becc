/* Finds the lines that move between the caches of a process's threads, in two ways.
 *
 * Lines chosen by a hash that all threads agree on go through a directory, which counts each change of hands.
 * That measures producers and consumers. But a hash misses single hot lines, and threads reach the directory
 * a whole batch at a time. So a few accesses of each batch are also drawn at random, which finds lines by how
 * often they are written, and counts the transfers that those would see if the threads ran side by side.
 *
 * Lines that threads only read do not move; readers.h follows those. */
#pragma once

#include "libcollect/fingerprint/cache/sources.h"

struct sharing;

/* NULL without memory. */
struct sharing *sharing_create(struct sources *sources, uint64_t seed);

/* Writes before this moment may have been followed by others that were not seen. */
void sharing_begin_window(struct sharing *sharing);

/* `fetched_lines` is a running count of the thread's fetches, by which its written lines age. Costs nothing
 * while no other thread of the process is at work. */
void sharing_consume(struct sharing *sharing, const struct selection *selection, uint64_t fetched_lines);
