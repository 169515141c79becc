/* How long a thread was off the CPU, and why.
 *
 * Between two readings of a thread, wall time less CPU time was spent off the CPU, and the switch counts say
 * whether it blocked or was preempted. Safe in signal handlers; preserves errno. */
#pragma once

#include "libcollect/state/thread.h"
#include "libcollect/waits/scheduler.h"
#include "libcollect/waits/switch_log.h"

/* Asking the kernel for more is worth its cost once this much time could have been either kind of wait. */
#define DOUBT_WORTH_ASKING_NS (20 * UINT64_C(1000000))

struct absence_meter {
    struct absence_reading {
        uint64_t wall_ns, recorded_ns, traced_ns, cpu_ns;
        struct switches switches;
    } last;
    struct switch_log *log;
    bool asked_for_log;
};

/* What happened between two readings, while recording. */
struct interval {
    struct absences absent;
    struct switches switches;
    uint64_t doubtful_ns; /* the part of absent.blocked_ns that may as well be preemption */
    uint64_t traced_ns;   /* how long any thread of the process had a trace window open */
};

/* These four are for the thread itself. */
void absence_start(struct absence_meter *meter, const struct thread *thread);
void absence_stop(struct absence_meter *meter);

/* Ends an interval and begins the next. `switches` are the thread's at this moment. */
struct interval absence_measure(struct absence_meter *meter, const struct thread *thread,
                                struct switches switches);

/* Uses perf's record of each switch from now on, where that is allowed. Tries once. */
void absence_sharpen(struct absence_meter *meter, const struct thread *thread);

/* Ends an interval of another thread. Its switches cannot be read, so all its absence is doubtful. */
struct interval absence_measure_other(struct absence_meter *meter, const struct thread *thread);

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* The clocks are read one after the other, so a difference that should be 0 can come out just below. */
static inline uint64_t excess(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}
