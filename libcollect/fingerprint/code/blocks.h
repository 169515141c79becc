/* What is known of translated code, whatever the instruction set: its blocks, and what one pass through each
 * adds to the tables. A back end fills this in; counts.c reads it. */
#pragma once

#include "libcollect/fingerprint/code/trace.h"

/* An instruction that has a row in `instructions`. */
struct instruction_tally {
    struct instructions_row *row; /* once it has one of its own */
    uint16_t offset;              /* from the block's start */
    uint16_t traits;
    uint8_t instructions, accesses, flops;
    uint8_t access_bytes, precision, lanes;
};

/* Translated code raises these, and nothing else does. */
struct counters {
    uint64_t entries;
    /* In an unrolled loop, the trips that were not run; in a repeated instruction, its elements; in a loop
     * with a step, how far that has gone. */
    uint64_t extra;
};

static inline bool counters_are_equal(struct counters a, struct counters b)
{
    return a.entries == b.entries && a.extra == b.extra;
}

/* Weighted sums over count windows of one amount. See estimates.h. */
struct series {
    float weighted, variance, doubt;
    float rate; /* for each nanosecond, in the last few windows */
};

struct block_estimate {
    struct counters seen; /* at the end of the last window */
    struct series repeats;
};

/* A constant that is added to a register. */
struct register_step {
    int32_t amount; /* 0 for none */
    uint8_t gpr;
    bool is_narrow; /* only its low 32 bits count */
};

/* A straight run of instructions with one counter. One with no instructions stands for an indirect call's
 * target. */
struct code_block {
    uintptr_t pc;
    uint64_t code;       /* of `pc`, or of the indirect call; 0 if the block is not counted */
    uintptr_t target;    /* of the direct branch that ends it */
    uint64_t callee;     /* code id, if it ends in a call */
    uintptr_t link_slot; /* where the stub at `target` finds the real callee, until that is known */
    struct counters booked;
    struct register_step step; /* that its trips are counted by */
    uint32_t start;            /* of its translation, from the start of all */
    uint32_t first_point, first_tally;
    uint32_t next_alike;      /* in its hash chain, plus one */
    uint16_t last_offset;     /* of its last instruction */
    uint16_t cost_ps;         /* what counting adds to one entry */
    uint16_t flops, accesses; /* of all its tallies */
    uint8_t tallies;
    uint8_t copies;        /* trips for each entry */
    uint8_t element_bytes; /* not 0 for a repeated instruction */
    uint8_t stretches[2];  /* in which it ran: close looks, and skims; see looks.h */
};

/* Where a signal has ended a pass through a block. */
struct cut {
    unsigned offset, instructions; /* the bytes and the instructions that have run */
    unsigned ahead;                /* passes that the counter includes, but that are not complete */
};

struct blocks {
    struct code_block *list;
    struct counters *counters;        /* by the same index */
    struct block_estimate *estimates; /* likewise; NULL where counts are exact */
    struct instruction_tally *tallies;
    uint32_t *buckets;
    uint32_t count, capacity;
    uint32_t tally_count, tally_capacity;
    uint32_t bucket_count; /* a power of two */
};

/* How often a block has run. A repeated instruction has a repeat for each of its accesses; any other block
 * one for each pass. */
struct runs {
    int64_t passes, repeats;
};

/* Between two readings of its counters. */
struct runs block_runs(const struct code_block *block, struct counters before, struct counters after);

/* The block that branches to `pc` should enter, or NULL. */
struct code_block *blocks_find(const struct blocks *blocks, uintptr_t pc);

/* Makes it that block, unless there is one. */
void blocks_publish(struct blocks *blocks, struct code_block *block);

void blocks_clear(struct blocks *blocks);
