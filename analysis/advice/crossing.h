/* An inner loop that crosses rows, touching each line once, and the outer loop that walks along them. */
#pragma once

#include "analysis/advice/returns.h"

struct crossing {
    size_t level;                     /* of strides, that walks along; 0 if only reuses tell of it */
    double along_bytes;               /* its step */
    double column_steps;              /* of the group, from one visit of a line to the next */
    double row_steps;                 /* of the outer loop along a row; infinite if no row was seen to end */
    double wasted;                    /* the share of the fetches that walking along would save */
    const struct program_loop *along; /* NULL if unknown */
};

/* The loop that makes the group's steps: for a function without loops, the one that calls it. */
const struct program_loop *crossing_inner_loop(const struct finding *finding,
                                               const struct access_group *group);

/* By its strides alone, whether or not the lines last until their next visit. Leaves `wasted` at 0. */
bool crossing_by_strides(const struct finding *finding, const struct group_flow *flow,
                         struct crossing *crossing);

/* By its strides or its subscripts, and with steps of a line or more. Leaves `wasted` at 0. */
bool crossing_in_cache(const struct finding *finding, const struct group_flow *flow,
                       struct crossing *crossing);

/* Whether it crosses rows, and loses most of each line for it. */
bool crossing_wastes_lines(const struct finding *finding, const struct group_flow *flow,
                           struct crossing *crossing);

/* Adds the evidence for it to an issue. */
void crossing_describe(struct finding *finding, struct issue *issue, const struct group_flow *flow,
                       const struct crossing *crossing);

/* A flow of the same loop that walks along lines, and would cross rows after an interchange; or NULL. */
const struct group_flow *crossing_interchange_victim(const struct finding *finding,
                                                     const struct group_flow *flow,
                                                     const struct crossing *crossing);

/* Whether the two loops may change places, as an interchange and tiles need. */
struct interchange_legality crossing_legality(const struct finding *finding, const struct group_flow *flow,
                                              const struct crossing *crossing);

/* Adds what that takes to the advice. */
void crossing_add_legality(struct finding *finding, struct issue *issue, struct interchange_legality legal);
