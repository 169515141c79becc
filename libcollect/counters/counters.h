/* Books each thread's events to the instruction and call path of the sample that follows them. It joins the
 * collector as a collector_part; these are the calls that the sampler makes beyond that. */
#pragma once

#include "libcollect/arch/registers.h"
#include "libcollect/state/thread.h"

/* A tick in a trace window, where only the kernel's events, such as page faults, are still the program's. */
void counters_traced_tick(struct thread *thread, const struct registers *registers);

/* The program has run out of descriptors. True if counters had some, and are closed now. Preserves
 * errno. */
bool counters_give_back(void);
