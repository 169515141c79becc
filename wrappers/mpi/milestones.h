/* The calls that begin, pause and end a rank's run. Efficiencies are computed over the time between its two
 * ends, so every thread's times are noted there. */
#pragma once

#include "wrappers/mpi/tally.h"

/* Before an outermost call of a shape from SHAPE_INIT to SHAPE_CONTROL. Preserves errno. */
__attribute__((cold)) void milestones_before_call(struct mpi_thread *state, const uintptr_t *words);

/* After one of SHAPE_INIT. */
void milestones_after_init(struct thread *thread);
