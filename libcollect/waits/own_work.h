/* Tells the program's page faults and kernel time from spot's. For the thread itself, with signals blocked.
 */
#pragma once

#include "libcollect/state/thread.h"
#include "libcollect/waits/scheduler.h"

/* Brackets work of spot's that may touch fresh memory or call the kernel. Does not nest. */
static inline void own_work_begin(struct thread *thread, struct thread_usage usage)
{
    thread->own_work.faults_before = usage.page_faults;
}

static inline void own_work_end(struct thread *thread)
{
    thread->own_work.faults += scheduler_usage().page_faults - thread->own_work.faults_before;
    thread->own_work.ended_ns = clock_ns();
}

/* The signal of a tick that falls in such work comes at most this long after its end. */
#define OWN_TICK_DELAY_NS 10000

static inline bool own_work_took_tick(const struct thread *thread)
{
    return clock_ns() - thread->own_work.ended_ns < OWN_TICK_DELAY_NS;
}
