/* A cycle in the control flow, and the source loop that it is a copy of. */
#pragma once

#include "symbols/loops/flow_graph.h"
#include "symbols/loops/loops.h"

struct machine_loop {
    int head;
    struct machine_loop *outer;
    unsigned depth;
    struct machine_loop *first_inner, *next;
    GArray *blocks; /* int; without those of inner loops */
    struct source_place place;
    unsigned last_line;
    bool on_body_line; /* its place is that of a statement that it repeats, not of a for or do */
    struct loop *source;
};

static inline bool is_fortran(const struct machine_loop *loop)
{
    return loop->place.scope && loop->place.scope->language == LANGUAGE_FORTRAN;
}

/* One function while its loops are worked out. */
struct anatomy {
    struct binary *binary;
    uint64_t function; /* its entry */
    const struct flow_graph *graph;
    const struct source_place *places; /* of each step */
    struct machine_loop **by_head;     /* for each block; NULL unless it is a head */
    GPtrArray *machine_loops;          /* outer ones first, then by address */
};

/* Sets each loop's place and last line. */
void anatomy_place_loops(const struct anatomy *anatomy);

/* Where `place` lies as seen from `scope`. Line 0 if it lies outside. */
struct position position_in_scope(struct source_place place, const struct debug_scope *scope);

// NOLINTBEGIN(bugprone-macro-parentheses): `step` is being declared
#define FOR_EACH_STEP(graph, loop, step)                                             \
    for (guint step##_block = 0; step##_block < (loop)->blocks->len; step##_block++) \
        for (int step##_in = g_array_index((loop)->blocks, int, step##_block),       \
                 step = (graph)->blocks[step##_in].first_step;                       \
             step <= (graph)->blocks[step##_in].last_step; step++)
// NOLINTEND(bugprone-macro-parentheses)
