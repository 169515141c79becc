/* Families of like files, over all ranks of a run. Each rank has already folded those that it alone had too
 * many of; see common/outlines.h. */
#pragma once

#include "profile/profile.h"

/* Maps each io_calls.file that belongs to a family to the family's pattern. Free it with g_hash_table_unref.
 */
GHashTable *io_families_find(const struct run *run);

/* Puts those patterns in the place of the names. */
void io_families_join(struct run *run);

/* Fills io_spreads, just before the run is folded. */
void io_families_spread(struct run *run);
