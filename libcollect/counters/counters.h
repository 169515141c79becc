/* Books each thread's events to the instruction and call path of the sample that follows them. It joins the
 * collector as a collector_part; these are the calls that the sampler makes beyond that. */
#pragma once

#include "libcollect/state/process.h"

/* Whether a TICK_SIGNAL tells of a counter's overflow. */
bool counters_sent(const siginfo_t *info);

/* Handles one, on spot's stack and with signals blocked. */
void counters_overflow(struct thread *thread, int descriptor, ucontext_t *context);

/* A tick in a trace window, where only the kernel's events, such as page faults, are still the program's. */
void counters_traced_tick(struct thread *thread, const struct registers *registers);

/* The program has run out of descriptors. True if counters had some, and are closed now. Preserves
 * errno. */
bool counters_give_back(void);
