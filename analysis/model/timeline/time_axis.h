/* The intervals into which a run's timeline is divided, and those that --from and --to choose. */
#pragma once

#include "analysis/model/run/option_group.h"

struct time_axis {
    uint64_t start_ns, end_ns; /* of the run, since 1970 */
    uint64_t width_ns;         /* the first and the last interval are cut short */
    size_t count;              /* at most TIMELINE_INTERVALS */
    size_t first, end;         /* the chosen ones */
};

/* With all intervals chosen. */
struct time_axis time_axis_of(const struct run *run);

/* Applies --from and --to, each rounded to the nearest end of an interval. */
bool time_axis_choose(struct time_axis *axis, const struct report *report, GError **error);

/* The interval that holds one of a table's; `count` if there is none. */
size_t time_axis_find(const struct time_axis *axis, uint64_t interval);

/* Where an interval starts, or with `count` where the last one ends: since 1970, and from the run's start. */
uint64_t time_axis_edge_ns(const struct time_axis *axis, size_t index);
double time_axis_edge_s(const struct time_axis *axis, size_t index);

/* How long a rank lived between two such edges. */
uint64_t time_axis_life_ns(const struct time_axis *axis, const struct ranks_row *rank, size_t first,
                           size_t end);

/* A sentence on why the report's run, rank or thread has no timeline, or NULL. */
const char *time_axis_missing(const struct report *report);

/* Whether --from or --to was given. */
bool time_axis_is_limited(const struct report *report);

extern const struct option_group time_axis_options;
