/* A guess at what caches too large for any window would keep, from each object's size and from how fast the
 * program goes through it. This is Che's approximation of LRU, with sweeps beside random accesses. */
#pragma once

#include "analysis/model/cache/memory_parts.h"

struct residence;

/* Needs the groups' measured curves. The threads of a rank divide the copies of each object among them. */
struct residence *residence_create(const struct memory *memory, double footprint_bytes, double threads);
void residence_destroy(struct residence *residence);

/* Of the program's returns to the object's lines, the share that this size of the grid has lost. */
double residence_lost_share(const struct residence *residence, const struct data_object *object,
                            unsigned size);

/* One thread's part of the object. */
double residence_object_bytes(const struct residence *residence, const struct data_object *object);

/* What one rank touches in the whole run. */
double residence_data_bytes(const struct residence *residence);
