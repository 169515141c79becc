/* What the kernel tells of a thread's scheduling. Safe in signal handlers; holds no descriptor; preserves
 * errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct switches {
    uint64_t voluntary, involuntary;
};

/* Of the calling thread, since it started. */
struct switches scheduler_switches(void);

/* How long a thread of this process has been ready to run without a CPU. Takes some 100 us. */
bool scheduler_queue_time(pid_t tid, uint64_t *queued_ns);

/* perf's record of each time that one thread left the CPU and came back. */
struct switch_log;

/* NULL where perf_event_open is denied. The first on a machine can take 20 ms. */
struct switch_log *switch_log_open(pid_t tid);
void switch_log_close(struct switch_log *log);

struct absences {
    uint64_t blocked_ns, preempted_ns;
};

/* Sums what was logged since the last call. False if the log has overflowed. For the logged thread alone. */
bool switch_log_drain(struct switch_log *log, struct absences *absences);
