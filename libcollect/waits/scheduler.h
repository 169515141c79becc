/* What the kernel tells of a thread's scheduling. Safe in signal handlers; holds no descriptor; preserves
 * errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct switches {
    uint64_t voluntary, involuntary;
};

struct thread_usage {
    struct switches switches;
    uint64_t page_faults;
};

/* Of the calling thread, since it started. */
struct thread_usage scheduler_usage(void);

static inline struct switches scheduler_switches(void)
{
    return scheduler_usage().switches;
}

/* How long a thread of this process has been ready to run without a CPU. Takes some 100 us. */
bool scheduler_queue_time(pid_t tid, uint64_t *queued_ns);
