/* The hot machine code of a run, with how often each instruction ran. */
#pragma once

#include "analysis/model/cache/memory_model.h"

struct machine_operation {
    const struct operations_row *row;
    const struct program_loop *loop; /* that its time and counts belong to; may be NULL */
    double executions;
    double rare_turns; /* for a branch, the times that it went the less usual way */
    /* Within an innermost body; chains_find() sets them. */
    bool varies;       /* its result changes from trip to trip */
    bool moves;        /* so does its address */
    bool is_from_data; /* its result comes from a load whose address moves */
    bool is_indexed;   /* so does its address */
    bool has_steady_divisor;
    bool repeats_divisor; /* an earlier division of its trip has the same */
};

/* One copy of a loop that the compiler made, without its inner loops; or a function outside its loops. */
struct machine_body {
    GArray *operations; /* struct machine_operation, in the order of a trip */
    const struct machine_body
        *outer; /* the loop around it; NULL if there is none, or it is not in the profile */
    const struct program_loop *loop; /* that it is a copy of; may be NULL */
    bool is_loop, has_inner_loops;
    double instructions, trips;
    double runs; /* 0 if they were too rare for a window to see one start */
};

/* The struct machine_body that hold any of the loop's instructions. Empty for a loop that is not hot, and in
 * a profile without the table `operations`. */
const GPtrArray *machine_code_bodies(struct report *report, const struct program_loop *loop);

/* What indexes a table by enum operation_kind, whatever the profile holds. */
static inline enum operation_kind operation_kind_of(const struct machine_operation *operation)
{
    return operation->row->kind < OPERATION_KINDS ? operation->row->kind : OPERATION_INTEGER;
}

/* The floating-point numbers that it computes at once; 0 if it computes none. */
static inline double operation_lanes(const struct machine_operation *operation)
{
    const struct operations_row *row = operation->row;
    return row->element_bytes ? MAX((double)row->vector_bytes / (double)row->element_bytes, 1) : 0;
}
