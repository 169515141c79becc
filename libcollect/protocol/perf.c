#include "libcollect/protocol/perf.h"

#include "libcollect/base/kernel.h"

#include <linux/perf_event.h>

bool perf_counts_kernel_events(const struct planned_counter *counter)
{
    return counter->type == PERF_TYPE_SOFTWARE && counter->config != PERF_COUNT_SW_CPU_CLOCK &&
           counter->config != PERF_COUNT_SW_TASK_CLOCK;
}

int perf_open(const struct planned_counter *counter, int leader)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = counter->type,
        .config = counter->config,
        .config1 = counter->config1,
        .config2 = counter->config2,
        .sample_period = counter->period,
        .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = leader == NO_LEADER,
        .exclude_user = counter->exclude_user,
        .exclude_kernel = counter->exclude_kernel,
        .exclude_hv = counter->exclude_kernel,
    };
    return (int)KERNEL(perf_event_open, &attributes, 0, -1, leader, PERF_FLAG_FD_CLOEXEC);
}
