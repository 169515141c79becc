/* What a loop hands from trip to trip in registers and stack slots, which are no body_access. Counters and
 * pointers that only step on are left out. From the table `operations`, so only for hot loops. */
#pragma once

#include "analysis/model/dependence/loop_body.h"

struct carried_values {
    bool is_known;
    bool has_sum;           /* a value that is computed from its own last one */
    bool outlives_run;      /* the loop around does not start that afresh */
    bool has_state;         /* such a value is more than a total, as are a checksum and a generator's seed */
    bool has_fixed_operand; /* it computes with a floating-point value that it does not change */
    uint64_t sum_registers; /* as in the table */
    unsigned delayed;       /* other values, as when the compiler keeps a[i] to use it as a[i - 1] */
    const struct body_access *recurrence; /* a store of the sum to one element after another, or NULL */
};

/* Of the copy of the loop that has the body's busiest access. */
struct carried_values carried_values_of(struct report *report, const struct program_loop *loop,
                                        const struct loop_body *body);

/* Whether a copy of a loop, without its inner loops, writes any of these registers. */
bool carried_registers_change(const struct run *run, uint64_t function, uint64_t machine_loop,
                              uint64_t registers);
