/* Basic blocks and the nest of machine loops in a function's control flow, irreducible ones too. */
#pragma once

#include "symbols/loops/flow.h"

#define NO_BLOCK (-1)

/* A loop is known by its head: the block by which a walk from the function's entry first comes into it. */
struct block {
    int first_step, last_step;
    int first_edge, edge_count; /* in nest.edges */
    bool is_head;
    int outer; /* the head of the innermost loop around it, other than its own; or NO_BLOCK */
};

struct nest {
    const struct step *steps;
    struct block *blocks; /* in address order */
    int block_count;
    int *edges; /* the blocks that they lead to */
    int *block_of_step;
};

/* `flow` must have steps, and outlive the nest. */
struct nest *nest_find(const struct flow *flow, uint64_t entry);
void nest_destroy(struct nest *nest);

/* The head of the innermost loop that holds a block, or NO_BLOCK. */
static inline int nest_loop_of(const struct nest *nest, int block)
{
    return nest->blocks[block].is_head ? block : nest->blocks[block].outer;
}

/* An address that tells this block from all others, empty ones too. */
uint64_t nest_address(const struct nest *nest, int block);

/* True also if `head` is NO_BLOCK. */
bool nest_holds(const struct nest *nest, int head, int block);
