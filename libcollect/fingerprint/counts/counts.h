/* Turns block counters into rows of `instructions` and `calls`. Needs signals blocked and the fingerprint's
 * lock. */
#pragma once

#include "libcollect/fingerprint/counts/estimates.h"

struct booking {
    struct thread *thread;
    struct extension extension; /* to the time outside windows; zeros add nothing */
    unsigned trace_weight;      /* 0 outside trace windows */
    bool may_wait; /* blocks that are too cold for rows keep their counts, and may yet earn some */
    bool skims;    /* see looks.h */
};

/* Books what has been counted since the last time. The thread may go on counting meanwhile. */
void counts_book(struct blocks *blocks, const struct booking *booking);

/* Books one block whose last pass was cut short. */
void counts_book_partial(struct blocks *blocks, struct code_block *block, struct cut cut,
                         const struct booking *booking);

/* What booking all blocks would add, unscaled. */
int64_t counts_unbooked_flops(const struct blocks *blocks);

void counts_add_call(uint64_t site, uint64_t callee, int64_t calls, struct thread *thread);
