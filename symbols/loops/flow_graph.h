/* Basic blocks and the nest of machine loops in a function's control flow, irreducible ones too. */
#pragma once

#include "symbols/arch/flow.h"

#define NO_BLOCK (-1)

/* A loop is known by its head: the block by which a walk from the function's entry first comes into it. */
struct basic_block {
    int first_step, last_step;
    int first_edge, edge_count; /* in graph.edges */
    bool is_head;
    int outer; /* the head of the innermost loop around it, other than its own; or NO_BLOCK */
};

struct flow_graph {
    const struct flow_step *steps;
    struct basic_block *blocks; /* in address order */
    int block_count;
    int *edges; /* the blocks that they lead to */
    int *block_of_step;
};

/* `flow` must have steps, and outlive the result. */
struct flow_graph *flow_graph_create(const struct function_flow *flow, uint64_t entry);
void flow_graph_destroy(struct flow_graph *graph);

/* The head of the innermost loop that holds a block, or NO_BLOCK. */
static inline int flow_graph_loop_of(const struct flow_graph *graph, int block)
{
    return graph->blocks[block].is_head ? block : graph->blocks[block].outer;
}

/* An address that tells this block from all others, empty ones too. */
uint64_t flow_graph_address(const struct flow_graph *graph, int block);

/* True also if `head` is NO_BLOCK. */
bool flow_graph_holds(const struct flow_graph *graph, int head, int block);
