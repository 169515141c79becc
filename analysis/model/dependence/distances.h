/* Which trips of a nest bring two accesses of its innermost loop to the same element. */
#pragma once

#include "analysis/model/dependence/loop_body.h"

enum meeting {
    MEETING_NEVER,   /* other arrays, other fields, or other copies of the loop */
    MEETING_UNIFORM, /* they have the same strides and a constant gap */
    MEETING_IN_STEP, /* they have no stride, but always the same address */
    MEETING_OTHER    /* only what bursts saw can tell */
};

/* The store's trip less the other access's, at each level of their strides: negative if the store is first.
 */
struct trip_distance {
    double trips[STRIDE_LEVELS];
};

#define MAX_DISTANCES (1 << STRIDE_LEVELS)

struct meetings {
    enum meeting kind;
    /* For MEETING_UNIFORM. Levels whose stride is 0 or unknown have 0 here, and may have any distance. */
    double gap_bytes;
    unsigned count;
    struct trip_distance distances[MAX_DISTANCES];
};

struct meetings meetings_of(struct report *report, const struct body_access *store,
                            const struct body_access *other);

/* False if they are in different objects, or in parts of one that lie apart. */
bool accesses_share_array(const struct body_access *a, const struct body_access *b);

/* Whether the object is a single array, as far as is known, rather than a heap of small ones. */
bool object_is_one_array(const struct data_object *object);

/* From the lowest to the highest place at which bursts found the access; NAN if they were too few. */
double access_extent_bytes(const struct body_access *access);

/* Of the access's instruction in one run of its loop, by the counts; NAN if unknown. */
double access_trips_per_run(const struct body_access *access);

/* Whether its first stride goes on through several runs of its loop, since the rows follow each other. */
bool access_joins_rows(const struct body_access *access);

/* What one trip of the source's loop moves it by, whatever unrolling and vectors made of that. */
double access_source_step_bytes(struct report *report, const struct body_access *access);
