/* Makes each thread's samples add up to the CPU time that the kernel charged it outside trace windows.
 *
 * A thread that sleeps or lives briefly is sampled by whole ticks, and gets more or fewer than its due by
 * chance. Its samples are scaled to make up for that. What chance cannot explain goes to the row without a
 * place if it is missing, and to threads.lockstep_ns if it is too much. The timeline follows. */
#pragma once

#include "profile/profile.h"

/* For the run of one rank. */
void settle_samples(struct run *run);

/* Gives each thread's innermost named region the time since the thread last did so itself. */
void settle_named_regions(struct run *run);
