/* What the files that build a call tree share. */
#pragma once

#include "analysis/model/calls/call_tree.h"

struct tree_builder {
    const struct run *run;
    struct call_selection selection;
    GHashTable *functions, *codes, *positions; /* by id */
    GHashTable *nodes, *arcs;                  /* slots, by their first three members */
};

/* No module has the id 0, so these are no function's. */
enum stand_in {
    STAND_IN_UNKNOWN_CODE,
    STAND_IN_UNKNOWN_CALLS,
    STAND_IN_UNATTRIBUTED,
    STAND_IN_SPOT,
    STAND_IN_OPENMP_WAIT,
    STAND_IN_OPENMP_IDLE,
    STAND_IN_OPENMP_RUNTIME,
    STAND_IN_OTHER_THREADS
};

/* Each adds the function to the tree if it is new there. */
struct call_function *call_functions_stand_in(struct call_tree *tree, enum stand_in which);
struct call_function *call_functions_at(struct call_tree *tree, uint64_t code);

/* A call of one of spot's wrappers stands for a call of the library function that has its name. NULL if the
 * call is none of the program's. */
struct call_function *call_functions_callee(struct call_tree *tree, const struct calls_row *call);

void call_figures_add(struct call_figures *sum, const struct call_figures *part);

/* From the nodes' own figures, sets the totals of all nodes, arcs and functions, and puts them in order. */
void call_totals_settle(struct call_tree *tree);
