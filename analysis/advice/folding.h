/* One issue for one edit, in an order that chance does not decide. */
#pragma once

#include "analysis/advice/issue.h"

/* Of issues of one kind, those with the same edit or at the same line become one. The largest speaks for
 * them, and the others are left with no gain. */
void folding_join_edits(GPtrArray *issues);

/* Sorts by falling gain. Gains that are too close to tell apart get their mean, and the order of the source.
 */
void folding_rank(GPtrArray *issues);
