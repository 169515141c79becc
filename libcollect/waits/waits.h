/* Time off the CPU by call path, kept in the table `waits`.
 *
 * A thread's absence is measured at each sample and after each wrapped call in which it blocked. What tracing
 * adds is left out: preemption in a trace window, and waiting for a thread that is in one. */
#pragma once

#include "libcollect/arch/registers.h"
#include "libcollect/state/thread.h"

/* No thread leaves the CPU and comes back in less, so a quicker call needs no reading. */
#define SHORTEST_WAIT_NS 1500

enum wait_kind {
    WAIT_FOR_WORLD, /* a clock, a device or another process: tracing does not make it longer */
    WAIT_FOR_THREAD,
    WAIT_FOR_SIGNAL /* as for the world, but with no time limit */
};

/* A call in progress, on its wrapper's stack. */
struct wait {
    struct thread *thread; /* NULL if the call is not timed */
    const void *function;
    enum wait_kind kind;
    uint64_t since_ns;
    struct registers registers; /* the wrapper's, in case the process ends before the call does */
};

/* Before a call that may block. It need not be matched by waits_end(): the call may be cancelled. */
static inline __attribute__((always_inline)) void waits_begin(struct wait *wait, const void *function,
                                                              enum wait_kind kind)
{
    struct thread *thread = thread_self();
    wait->thread = thread && !thread->busy ? thread : NULL;
    if (!wait->thread)
        return;
    wait->function = function;
    wait->kind = kind;
    wait->since_ns = clock_ns();
    registers_capture(&wait->registers);
    atomic_store_explicit(&thread->open_wait, wait, memory_order_release);
}

void waits_end_slowly(const struct wait *wait);

/* Books the time that the thread was blocked, on the path of the call into libspot. Safe in signal handlers;
 * preserves errno. Returns how long the call took. */
static inline uint64_t waits_end(const struct wait *wait)
{
    if (!wait->thread)
        return 0;
    int64_t call_ns = (int64_t)(clock_ns() - wait->since_ns);
    if (call_ns >= SHORTEST_WAIT_NS)
        waits_end_slowly(wait);
    atomic_store_explicit(&wait->thread->open_wait, NULL, memory_order_relaxed);
    return call_ns > 0 ? call_ns : 0;
}

/* OpenMP runtimes sleep by system calls of their own, and a stay that includes a sleep is seldom shorter. */
#define SHORTEST_RUNTIME_WAIT_NS 20000

/* After a stay of `stay_ns` in the OpenMP runtime: books what the thread slept there, with no function. */
void waits_leave_runtime(struct thread *thread, enum activity activity, uint64_t stay_ns);

/* Whether another thread is in a wait that a tick would neither end nor make longer. */
bool waits_can_be_broken(const struct thread *thread);
