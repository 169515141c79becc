/* When checkpoints are due. Needs no library. */
#pragma once

#include "profile/tables/ids.h"

/* Early, so that a job which is killed at its start leaves something. */
#define FIRST_CHECKPOINT_NS 1000000000U

/* The next spacing, which then doubles each time. */
#define DOUBLING_FROM_NS 10000000000U

/* Whatever SPOT_CHECKPOINT says, the keeper does not write all the time. */
#define SHORTEST_SPACING_NS 10000000U

/* The time from checkpoint `number` (0 is the rank's start) to the next: never more than `longest_ns`. Ranks
 * differ by up to a quarter, so that they drift apart and do not meet at the file system. */
static inline uint64_t checkpoints_spacing_ns(unsigned number, uint64_t longest_ns, uint64_t rank_or_pid)
{
    uint64_t spacing_ns = number ? DOUBLING_FROM_NS : FIRST_CHECKPOINT_NS;
    for (unsigned i = 1; i < number && spacing_ns < longest_ns && spacing_ns < UINT64_MAX / 4; i++)
        spacing_ns *= 2;
    if (spacing_ns > longest_ns)
        spacing_ns = longest_ns > SHORTEST_SPACING_NS ? longest_ns : SHORTEST_SPACING_NS;
    return spacing_ns - id_mix(rank_or_pid, number) % (spacing_ns / 4);
}
