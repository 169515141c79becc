/* What a cache that threads share makes of their private curves: it holds a line that several of them read
 * only once, and one thread's fetch may serve the others. docs/cache-model.md has the reasoning. */
#pragma once

#include "analysis/model/cache/group_sources.h"

/* Sets the objects' `copies`. */
void memory_count_copies(struct memory *memory, const struct group_sources *sources);

/* Sets each group's `curves->readership`, unless threads share next to nothing. Needs the groups' points. */
struct shared_data *shared_data_create(const struct memory *memory, const struct group_sources *sources);
void shared_data_destroy(struct shared_data *shared);

/* The group's figures in a cache that has `part_bytes` for each of its `sharers`. */
struct curve_point group_shared_point(const struct access_group *group, double part_bytes, double sharers);
