#include "libcollect/counters/counter.h"

#include "libcollect/base/kernel.h"
#include "libcollect/signals/signals.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/resource.h>

/* Counters take at most this share of the descriptors, at the top. Under a large limit they start lower,
 * since the kernel's table grows to the highest one in use, and each fork copies it. */
#define PARTS_OF_LIMIT 8
#define LARGE_LIMIT 16384
#define LOW_START 4096

static _Atomic int lowest_descriptor = INT32_MAX;

/* Once the program has this one, it may soon need the counters'. */
static _Atomic int warning_descriptor;

static int move_high(int descriptor)
{
    struct rlimit limit = {0};
    KERNEL(prlimit64, 0, RLIMIT_NOFILE, 0, &limit);
    int all = (int)limit.rlim_cur, share = all / PARTS_OF_LIMIT,
        start = all > LARGE_LIMIT ? LOW_START : all - share;
    int high = share > 0 ? (int)KERNEL(fcntl, descriptor, F_DUPFD_CLOEXEC, start) : -1;
    KERNEL(close, descriptor);
    if (high >= start + share)
        KERNEL(close, high);
    if (high < 0 || high >= start + share)
        return -1;
    warning_descriptor = all - share - share / 4 - 1;
    if (start < lowest_descriptor)
        lowest_descriptor = start;
    return high;
}

bool counter_is_in_the_way(bool program_has_failed)
{
    return warning_descriptor && (program_has_failed || KERNEL(fcntl, warning_descriptor, F_GETFD) >= 0);
}

bool counter_may_own(int descriptor)
{
    return descriptor >= lowest_descriptor;
}

static void direct_signal_to_thread(int descriptor)
{
    struct f_owner_ex owner = {F_OWNER_TID, (pid_t)KERNEL(gettid)};
    KERNEL(fcntl, descriptor, F_SETOWN_EX, &owner);
    KERNEL(fcntl, descriptor, F_SETSIG, TICK_SIGNAL);
    KERNEL(fcntl, descriptor, F_SETFL, O_ASYNC);
}

static bool is_own(const struct counter *counter)
{
    uint64_t id = 0;
    return counter->descriptor && KERNEL(ioctl, counter->descriptor, PERF_EVENT_IOC_ID, &id) == 0 &&
           id == counter->id;
}

bool counter_group_is_open(const struct counter_group *group)
{
    return is_own(&group->members[0]);
}

void counter_group_close(struct counter_group *group)
{
    for (unsigned i = 0; i < MAX_TERMS; i++)
        if (is_own(&group->members[i]))
            KERNEL(close, group->members[i].descriptor);
    *group = (struct counter_group){0};
}

bool counter_group_open(struct counter_group *group, const struct planned_group *plan)
{
    counter_group_close(group);
    const struct counter *leader = group->members;
    for (unsigned i = 0; i < plan->size; i++) {
        int descriptor = perf_open(&plan->counters[i], i ? leader->descriptor : NO_LEADER);
        if (descriptor < 0 || (descriptor = move_high(descriptor)) < 0)
            return false;
        KERNEL(ioctl, descriptor, PERF_EVENT_IOC_ID, &group->members[i].id);
        group->members[i].descriptor = descriptor;
    }
    group->last.size = plan->size;
    if (plan->counters[0].period)
        direct_signal_to_thread(leader->descriptor);
    else
        KERNEL(ioctl, leader->descriptor, PERF_EVENT_IOC_ENABLE);
    return true;
}

bool counter_group_read(struct counter_group *group, struct perf_reading *gain)
{
    struct perf_reading now = {0};
    if (!counter_group_is_open(group) || KERNEL(read, group->members[0].descriptor, &now, sizeof now) <= 0 ||
        now.size != group->last.size)
        return false;
    *gain = (struct perf_reading){.size = now.size,
                                  .enabled_ns = now.enabled_ns - group->last.enabled_ns,
                                  .running_ns = now.running_ns - group->last.running_ns};
    for (unsigned i = 0; i < now.size; i++)
        gain->counts[i] = now.counts[i] - group->last.counts[i];
    group->last = now;
    return true;
}

void counter_group_arm(struct counter_group *group)
{
    if (!group->is_armed && counter_group_is_open(group))
        group->is_armed = KERNEL(ioctl, group->members[0].descriptor, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

void counter_group_set_period(struct counter_group *group, uint64_t period)
{
    if (counter_group_is_open(group))
        KERNEL(ioctl, group->members[0].descriptor, PERF_EVENT_IOC_PERIOD, &period);
}

void counter_group_disarm(struct counter_group *group)
{
    if (counter_group_is_open(group))
        KERNEL(ioctl, group->members[0].descriptor, PERF_EVENT_IOC_DISABLE);
    group->is_armed = false;
}
