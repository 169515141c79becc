/* The calls that a loop's own code makes, and what they mean for its order. */
#pragma once

#include "analysis/model/cache/memory_model.h"

enum callee_kind {
    CALLEE_PROGRAM,
    CALLEE_HARMLESS,   /* it computes from its arguments, or shares out a loop's trips */
    CALLEE_UNFOLLOWED, /* it may be harmless, but what it writes is not known */
    CALLEE_WITH_EFFECTS
};

struct body_call {
    uint64_t site, function;
    enum callee_kind kind;
};

/* The struct body_call of a loop without its inner ones; NULL if it has none. The report owns them. */
const GArray *loop_calls(struct report *report, const struct program_loop *loop);

/* With the struct program_loop for the function's code outside loops; NULL if none of it was seen. */
const GPtrArray *function_outermost_loops(struct report *report, uint64_t function);
