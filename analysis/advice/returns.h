/* Which code used a flow's lines last, and how a nest passes over its data again and again.
 *
 * A trace window sees only reuses that are shorter than itself. For longer ones the counts speak: a nest that
 * fetches an array far more often than all other code together must be returning to its own data. */
#pragma once

#include "analysis/advice/walk.h"

/* The bytes that one rank holds of an array, or of all arrays from one allocation site; NAN if unknown. */
double object_bytes(const struct data_object *object);

/* How many times over the flow uses as many bytes as its object holds; NAN if that size is unknown. */
double flow_passes(const struct finding *finding, const struct group_flow *flow);

/* Whether the flow only fills its array for the first time. */
bool flow_initializes(const struct finding *finding, const struct group_flow *flow);

/* Of both kinds of reuse, those that miss a cache of `cache_bytes`. */
double reuse_lines_beyond(const struct reuse *reuse, double cache_bytes);

/* The share of a flow's fetches that `lines` reuses seen by windows stand for. */
double flow_share_of(const struct group_flow *flow, double lines);

/* Whether the windows were too short to see where most of the flow's lines had last been used. */
bool returns_are_unseen(const struct finding *finding, const struct group_flow *flow);

/* The lines of an object that a nest fetches into the finding's cache. */
double nest_object_fetches(const struct finding *finding, const struct loop_nest *nest,
                           const struct data_object *object);

/* The fetches of a flow that are returns to lines which its own nest used last. */
struct returns {
    double temporal, spatial; /* shares of the flow's fetches: to the same bytes, and to the rest of a line */
    double distance_bytes;    /* the cache that would hold the nearest of them; NAN without any */
};

struct returns returns_to_own_lines(const struct finding *finding, const struct group_flow *flow);

/* The loop that makes `passes` over a flow's data, in its function or in a caller; NULL if unknown. */
const struct program_loop *returns_pass_loop(const struct finding *finding, const struct group_flow *flow,
                                             double passes);

/* Whether the nest moves on through another array while it passes over this flow's again and again. That
 * tells an algorithm with reuse, such as a matrix product, from a sweep that is merely repeated. */
bool nest_moves_on(const struct finding *finding, const struct group_flow *flow);

/* A flow of the nest that goes over one short row many times in a row, as that of a pivot; or NULL. */
const struct group_flow *nest_held_row(const struct finding *finding);
