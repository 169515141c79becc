/* Time samples, from a timer on each thread's CPU time. Such a timer never interrupts a sleeping system call.
 */
#pragma once

#include "libcollect/state/thread.h"

/* In the thread itself. */
void sampler_start(struct thread *thread);
void sampler_stop(struct thread *thread);

/* Whether a TICK_SIGNAL came from a timer of spot's. */
bool sampler_sent(const siginfo_t *info);

/* Handles one, on spot's stack and with signals blocked. */
void sampler_tick(struct thread *thread, ucontext_t *context);

/* Books the CPU time since the thread's last tick. Any thread may call it. */
void sampler_flush(struct thread *thread);

/* The process's recorded CPU time that no thread has booked. Flush the live ones first. */
uint64_t sampler_unprofiled_ns(void);

/* The CPU time of a live thread, or 0. */
uint64_t sampler_cpu_ns(const struct thread *thread);

/* Its part outside the kernel, to within some ticks. */
uint64_t sampler_user_ns(const struct thread *thread);

/* Sends a thread a tick now. It breaks into a sleep, so that must be one which is taken up again. */
void sampler_nudge(const struct thread *thread);
