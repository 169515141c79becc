/* Takes a sample of the time at each tick, and passes the tick on to the other parts. */
#pragma once

#include "libcollect/state/thread.h"

/* In the thread itself; tick_timer_stop() ends it. */
void sampler_start(struct thread *thread);

/* Books the CPU time since the thread's last tick. Any thread may call it. */
void sampler_flush(struct thread *thread);

/* The process's recorded CPU time that no thread has booked. Flush the live ones first. */
uint64_t sampler_unprofiled_ns(void);
