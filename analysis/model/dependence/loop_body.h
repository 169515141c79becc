/* The accesses and calls that a loop's trips make, in the functions that it calls too. */
#pragma once

#include "analysis/base/numbers.h"
#include "analysis/model/cache/memory_model.h"

/* One instruction on one object. The scalars on the stack are none: like registers, they are the compiler's.
 */
struct body_access {
    const struct access_group *group;
    const struct group_member *member;
    uint64_t code;
    bool reads, writes;
    double sampled_trips;
    struct code_place place; /* in the function of the loop asked about: its own, or that of the call */
    bool is_unlocated;       /* no window saw which array it goes to */
};

typedef struct loop_body {
    GArray
        *accesses; /* struct body_access; without the rare copies of an instruction that a compiler makes */
    GPtrArray *loops; /* the struct program_loop that hold them */
    bool has_effects; /* it calls a function with state, or a library other than for mathematics */
    bool is_partial;  /* it is too large to list, or has a store whose addresses are unknown */
} LoopBody;

/* With all loops inside it, but for `skipped`, which may be NULL, and what only that leads to. */
struct loop_body *loop_body_create(struct report *report, const struct program_loop *loop,
                                   const struct program_loop *skipped);

/* What stands on the lines between two loops of one function. Empty for loops in different ones. */
struct loop_body *loop_body_between(struct report *report, const struct program_loop *first,
                                    const struct program_loop *second);

void loop_body_destroy(struct loop_body *body);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoopBody, loop_body_destroy)

#define FOR_EACH_ACCESS(body, access) FOR_EACH_ELEMENT ((body)->accesses, struct body_access, access)

/* Whether a window saw the loop's addresses. */
static inline bool loop_was_traced(const struct program_loop *loop)
{
    return loop && loop->work.traced > 0;
}

static inline bool access_stands_still(const struct body_access *access)
{
    return access->group->strides[0].bytes == 0;
}

/* As far as the loops around it were seen. */
static inline bool access_has_one_address(const struct body_access *access)
{
    const struct stride *strides = access->group->strides;
    return strides[0].bytes == 0 && none_or_unknown(fabs(strides[1].bytes));
}

/* With a stride. */
static inline bool access_moves(const struct body_access *access)
{
    return access->group->pattern == PATTERN_STRIDED && !access_stands_still(access);
}

/* Whether a place is on the loop's lines. The compiler may have moved its code out of the loop. */
bool loop_holds_line(struct report *report, const struct program_loop *loop, const struct code_place *place);
