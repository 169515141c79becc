/* The best remedy for an inner loop that crosses rows, of those that the dependences allow. */
#pragma once

#include "analysis/advice/crossing.h"

enum nesting_remedy {
    REMEDY_NONE,
    REMEDY_INTERCHANGE,
    REMEDY_COLUMN,    /* copy the one column that is walked again and again */
    REMEDY_TRANSPOSE, /* read a transposed copy */
    REMEDY_LAYOUT     /* swap the array's subscripts everywhere */
};

struct nesting_plan {
    enum nesting_remedy remedy;
    struct crossing crossing;
    struct interchange_legality legal;
    struct core_work after; /* the loop's instructions then */
    double core_ns;         /* and their time */
};

/* The plan that spares most lines and strided accesses. Sets `lead` to the flow that it is for, or to NULL.
 */
struct nesting_plan nesting_plan_find(const struct finding *finding, struct group_flow **lead);

/* Blames every flow that the plan helps. */
void nesting_plan_blame(struct finding *finding, struct group_flow *lead, const struct nesting_plan *plan);

/* The loop before which a transposed copy is made. */
const struct program_loop *nesting_copy_loop(const struct program_loop *loop);
