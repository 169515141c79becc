/* Whether the dependences that the run showed allow its loops to be reordered. Seeing none is no proof. */
#pragma once

#include "analysis/model/cache/memory_model.h"

enum legal {
    LEGAL_UNSEEN,     /* the profile cannot tell, as when no burst saw the loop */
    LEGAL_SEEMINGLY,  /* nothing that was seen stands against it */
    LEGAL_IF_ADAPTED, /* only with the change that the other members give */
    LEGAL_NOT
};

struct legality {
    enum legal verdict;
    /* For the last two: the dependence that stands in the way. Either side is NULL and 0 where it is no
     * access, as for a call with effects or a sum in a register. */
    const struct access_group *reader, *writer;
    uint64_t read_code, write_code;
};

/* Running the trips of an innermost loop side by side in vectors, sums in registers aside. */
struct vector_legality {
    struct legality legality; /* IF_ADAPTED: the loop stores to the invariant element once in each run */
    double distance_trips;    /* NOT: from the write to the read; NAN if unknown */
    /* A load of one element in every trip, which a store of the loop might alias for all that the compiler
     * knows; NULL if there is none. */
    const struct access_group *invariant;
    uint64_t invariant_code;
    /* An element that every trip updates, and that must become a local sum first; NULL if there is none. */
    const struct access_group *accumulator;
};

struct vector_legality legality_of_vectors(struct report *report, const struct program_loop *loop);

#define MAX_BETWEEN_LINES 4

/* Making `outer` the innermost loop, where `inner` is now. It is a loop around `inner`, or around its call.
 */
struct interchange_legality {
    struct legality legality; /* IF_ADAPTED: the statements between the two loops need loops of their own */
    unsigned lines_before[MAX_BETWEEN_LINES],
        lines_after[MAX_BETWEEN_LINES]; /* those; ending with 0 if fewer */
    bool reorders_sum; /* one element gets its terms in another order, which changes its rounding */
};

struct interchange_legality legality_of_interchange(struct report *report, const struct program_loop *inner,
                                                    const struct program_loop *outer);

/* Doing all trips of `passes` on one block of the data of `inner` before the next block. `passes` may be NULL
 * if it is not known. IF_ADAPTED: a pass reads what the one before wrote nearby, so blocks must be skewed. */
struct blocking_legality {
    struct legality legality;
    double reach_bytes; /* IF_ADAPTED: how far away, at most */
};

struct blocking_legality legality_of_blocking(struct report *report, const struct program_loop *inner,
                                              const struct program_loop *passes);

/* Running the body of `second` in the loop `first`; both are innermost. IF_ADAPTED: it must trail,
 * counting from the elements that the two store. What runs between them is looked at only within a function.
 */
struct fusion_legality {
    struct legality legality;
    double lag;      /* IF_ADAPTED: by this many */
    bool is_in_rows; /* trips of the loops around the two, rather than elements */
};

struct fusion_legality legality_of_fusion(struct report *report, const struct program_loop *first,
                                          const struct program_loop *second);

/* Whether `next` can join, without a lag, some loops that are one already. They are in the order of the
 * source, and it follows the last. */
bool legality_allows_joining(struct report *report, const GPtrArray *fused, const struct program_loop *next);

/* For an innermost loop whose trips need each other: what the runs of it, the trips of its parent, need of
 * each other. SEEMINGLY: nothing, so several can advance side by side, each with its own work arrays.
 * IF_ADAPTED: each must stay `lag` trips behind the one before. */
struct rows_legality {
    struct legality legality;
    double lag;
};

struct rows_legality legality_of_rows_together(struct report *report, const struct program_loop *loop);

/* Whether `loop`, or one inside it, writes any element that `reader` reads, so that a copy made before the
 * loop would go stale. */
struct legality legality_of_copy(struct report *report, const struct access_group *reader,
                                 const struct program_loop *loop);
