/* Which named regions a thread's time counts towards. */
#pragma once

#include "profile/profile.h"

/* The region around this one, or 0 if there is none that the thread began itself. */
static inline uint64_t named_region_outer(const struct run *run, uint64_t region, uint64_t inherited)
{
    const struct named_regions_row *row = FIND_ROW(run, named_regions, .region = region);
    return row && region != inherited && row->parent != inherited ? row->parent : 0;
}

/* The region of a row of named_region_times or named_region_samples, and then those around it. Files that are
 * each sound may add up to a cycle. */
// NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared
#define FOR_EACH_REGION_AROUND(run, row, each)                                                \
    for (uint64_t each = (row)->region, depth_ = 0; each && depth_ <= MAX_NAMED_REGION_DEPTH; \
         each = named_region_outer(run, each, (row)->inherited), depth_++)
// NOLINTEND(bugprone-macro-parentheses)
