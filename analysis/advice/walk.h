/* How a group moves through its data, from its strides. */
#pragma once

#include "analysis/advice/wording.h"

bool flow_is_prefetch(const struct group_flow *flow);

/* It steps through its data, or wanders by less than a line. */
bool flow_is_regular(const struct group_flow *flow);

/* Executions of its busiest instruction. */
double group_steps(const struct access_group *group);

/* Its shortest step that leaves a line, at any level. */
double group_jump_bytes(const struct access_group *group);

/* The size of the array's elements, as far as the instructions tell. */
double group_element_bytes(const struct access_group *group);

/* Whether each run of the level below starts at the same address. */
bool group_stands_still(const struct access_group *group, size_t level);

/* It has a stride other than 0 at some level, outside the stack. */
bool group_walks_an_array(const struct access_group *group);

/* The array that a loop is about: by preference one on the line of `code`, which may be 0, and
 * one that it writes. NULL if it has none. */
const struct access_group *loop_main_group(const struct run *run, const struct program_loop *loop,
                                           uint64_t code);

/* The share of the nest's fetches that are of irregular flows. */
double nest_irregular_share(const struct finding *finding);

/* Whether an issue has changed the order of its loops, which makes its other strides moot. */
bool nest_is_reordered(const struct finding *finding);

/* Whether the nest uses each fetched byte so often that it is blocked already, or bound by arithmetic. */
bool nest_reuses_well(const struct finding *finding);

/* The side of square tiles of the nest's arrays that fit the cache together: whole lines of elements. */
long nest_tile_side(const struct finding *finding, const struct group_flow *flow);
