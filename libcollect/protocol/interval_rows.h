/* A bounded set of rows of `timeline_times`, for one thread and one interval. Needs no library, and uses no
 * floating point.
 *
 * When the set is full, its lightest row and a like one become one row, which gets the keys of either with a
 * chance in proportion to its time. So every function's time is right on average, and that of each activity
 * is exact. */
#pragma once

#include "profile/tables/schema.h"

#define MOST_INTERVAL_ROWS 64

static inline uint64_t interval_row_ns(const struct timeline_times_row *row)
{
    return row->time_ns + row->blocked_ns + row->preempted_ns + row->traced_ns;
}

/* Adds to the row with its keys, or else takes a free one: those have the interval 0, and come last. False if
 * there is neither. */
bool interval_rows_put(struct timeline_times_row *const *rows, size_t count,
                       const struct timeline_times_row *added);

/* For a row that could not be put. It is lost only if no two rows are alike, which takes under a dozen. */
void interval_rows_squeeze(struct timeline_times_row *const *rows, size_t count,
                           const struct timeline_times_row *added);
