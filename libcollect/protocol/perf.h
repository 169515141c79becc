/* The kernel's counters for the calling thread. Needs no library, and is safe in signal handlers. */
#pragma once

#include "libcollect/protocol/event_plan.h"

/* What read() gives for a group's leader, as far as `size` counts. */
struct perf_reading {
    uint64_t size;
    uint64_t enabled_ns, running_ns; /* they differ once the group has had to wait for its turn */
    uint64_t counts[MAX_TERMS];
};

/* Page faults, switches and the like, which do not grow with the instructions that are run. */
bool perf_counts_kernel_events(const struct planned_counter *counter);

#define NO_LEADER (-1)

/* A descriptor in the group of `leader`, or minus the error number. With NO_LEADER it leads a new group,
 * which stands still until it is enabled. */
int perf_open(const struct planned_counter *counter, int leader);
