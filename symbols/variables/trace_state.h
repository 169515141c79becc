/* The inside of a register trace, and how one instruction changes its state. */
#pragma once

#include "symbols/loops/flow_graph.h"
#include "symbols/variables/register_trace.h"

/* A state has a cell for each register, and then one for each spill slot. */
typedef const struct symbolic *state_cell;

struct traced_block {
    GArray *from;   /* the blocks that lead here; NULL if the entry does not */
    int rank;       /* in `order` */
    state_cell *in; /* `out` and `ahead`, the join of the edges that close no loop, follow it in memory */
    state_cell *out, *ahead;
};

struct register_trace {
    struct symbolic_pool *pool;
    struct function_flow flow;
    struct flow_graph *graph;
    struct register_effect *effects;
    struct traced_block *blocks;
    GArray *order;
    GHashTable *slots; /* address to cell */
    size_t cells;
    bool is_settled;
    state_cell *entry, *state;
    const struct symbolic *data; /* in a vector register */
    int step;                    /* before which `state` holds */
    GArray *result_stores;
};

/* The cell of the spill slot at `address`; 0 if there is none. */
size_t trace_slot_at(const struct register_trace *trace, const struct symbolic *address);

void trace_take_step(struct register_trace *trace);
