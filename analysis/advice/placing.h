/* Gives nests their places in the program's order, from the call paths of the time samples. */
#pragma once

#include "analysis/advice/nest.h"

/* Sets each nest's `position`, `calling_loop`, `called_ns` and `threads`; and `messages` and `thread_s`. */
void nests_place(struct loop_nests *nests);

/* Whether a call of MPI runs between the two nests. */
bool nests_exchange_between(const struct loop_nests *nests, const struct loop_nest *first,
                            const struct loop_nest *second);

/* Whether a call of MPI runs inside the loop. */
bool nests_exchange_inside(const struct loop_nests *nests, const struct program_loop *loop);
