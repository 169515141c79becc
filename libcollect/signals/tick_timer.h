/* A timer on each thread's CPU time, which sends it TICK_SIGNAL. It never interrupts a sleeping system call.
 */
#pragma once

#include "libcollect/state/thread.h"

/* In the thread itself. */
void tick_timer_start(struct thread *thread);
void tick_timer_stop(struct thread *thread);

/* Whether a TICK_SIGNAL came from one of these timers. */
bool tick_timer_sent(const siginfo_t *info);

/* Sends a thread a tick now. It breaks into a sleep, so that must be one which is taken up again. */
void tick_timer_nudge(const struct thread *thread);
