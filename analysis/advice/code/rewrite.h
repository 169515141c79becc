/* The instructions that an innermost loop would have after a fix, worked out from those that it has. */
#pragma once

#include "analysis/model/cost/core_work.h"

/* How an innermost loop uses vectors, and what would keep a compiler from it. */
struct loop_shape {
    double element_bytes;
    double lanes;         /* of its widest arithmetic; 1 if it is scalar */
    double elements;      /* trips of the source loop */
    double run_elements;  /* those in one run; infinite if no run was seen to start */
    double irregular;     /* the share of its accesses that are indexed, or jump across lines */
    double indexed;       /* those whose address comes from data that it loads */
    double fields;        /* the share that step over other data within a line or two, as through records */
    bool has_ordered_sum; /* or minimum or maximum, of floating point, one element at a time */
    bool checks_roots;    /* it tests what it takes the root of, to set errno */
    bool has_choices, has_floats;
    bool has_edge_tests; /* a test of its index that goes the other way about once in a run, or never */
    bool has_pairs;      /* its vectors hold the parts of one element, as of a complex number */
    /* No call, no recurrence, no early end, no indexed store, and few branches. */
    bool is_plain;
};

/* All 0 unless the profile has the machine code of an innermost copy. */
struct loop_shape rewrite_shape(struct report *report, const struct program_loop *loop);

/* It is plain, its runs are long, and few of its accesses are irregular. */
bool shape_suits_vectors(const struct loop_shape *shape);

enum chain_fate {
    CHAIN_STAYS,
    CHAIN_IN_VECTORS, /* its sum is done in all lanes side by side */
    CHAIN_GOES,       /* its sum becomes an array of sums */
    CHAIN_COMES       /* the loop now adds into one element */
};

struct rewrite {
    double vector_bytes; /* 0 for scalar code */
    enum chain_fate chain;
    double single_share; /* of the accesses, which vectors must still make one element at a time */
    bool fuses;          /* multiplications and additions become FMAs */
};

/* The same loop with fused multiply-adds, and without the copies that instructions of two operands need. */
struct core_work rewrite_fused(struct report *report, const struct program_loop *loop);

struct core_work rewrite_work(struct report *report, const struct program_loop *loop, struct rewrite rewrite);
