/* Settles the first touches of windows, of which the collector could not tell whether a cache held their
 * line.
 *
 * Each is a reuse whose distance is only known to exceed the depth of the stack at that moment. As in the
 * Kaplan-Meier estimator, it is taken to fare like the reuses that were seen to get as far: those of its own
 * group, or else those of the program's other groups, or else as the objects' sizes suggest. */
#pragma once

#include "analysis/model/cache/memory_parts.h"

struct unknowns;

/* Needs the groups' measured curves. */
struct unknowns *unknowns_create(const struct memory *memory);
void unknowns_destroy(struct unknowns *unknowns);

/* The unknown touches that are fetches, at one size. */
struct settled {
    double likely, least, most;
    double share; /* `likely` over all of them; a guess if there are none */
};

/* Fills CACHE_SIZES of them. */
void unknowns_settle(const struct unknowns *unknowns, const struct access_group *group,
                     struct settled *sizes);

/* One thread's part of the group's object. */
double unknowns_object_bytes(const struct unknowns *unknowns, const struct access_group *group);

/* Whether the group may find a part of its object in a size of the grid, left there by the loops before. */
bool unknowns_may_stay(const struct unknowns *unknowns, const struct access_group *group, unsigned size);

/* Whether a size of the grid holds all of a rank's data, and so fetches each line once. */
bool unknowns_all_fit(const struct unknowns *unknowns, unsigned size);
