/* perf's record of each time that one thread left the CPU and came back. Safe in signal handlers; holds no
 * descriptor; preserves errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct switch_log;

/* NULL where perf_event_open is denied. The first on a machine can take 20 ms. */
struct switch_log *switch_log_open(pid_t tid);
void switch_log_close(struct switch_log *log);

struct absences {
    uint64_t blocked_ns, preempted_ns;
};

/* Sums what was logged since the last call. False if the log has overflowed. For the logged thread alone. */
bool switch_log_drain(struct switch_log *log, struct absences *absences);
