#include "libcollect/counters/counter.h"

#include "libcollect/kernel.h"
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

bool counter_open(struct counter *counter, const struct planned_counter *plan)
{
    *counter = (struct counter){.total = counter->total};
    int descriptor = perf_open(plan);
    if (descriptor < 0 || (descriptor = move_high(descriptor)) < 0)
        return false;
    KERNEL(ioctl, descriptor, PERF_EVENT_IOC_ID, &counter->id);
    if (plan->period)
        direct_signal_to_thread(descriptor);
    counter->descriptor = descriptor;
    return true;
}

static bool is_own(const struct counter *counter)
{
    uint64_t id = 0;
    return counter->descriptor && KERNEL(ioctl, counter->descriptor, PERF_EVENT_IOC_ID, &id) == 0 &&
           id == counter->id;
}

void counter_close(struct counter *counter)
{
    if (is_own(counter))
        KERNEL(close, counter->descriptor);
    counter->descriptor = 0;
}

bool counter_update(struct counter *counter)
{
    struct perf_reading now = {0};
    if (!is_own(counter))
        return false;
    /* While it has not run, the time that it was enabled waits for the next reading. */
    if (KERNEL(read, counter->descriptor, &now, sizeof now) != sizeof now ||
        now.running_ns <= counter->last.running_ns)
        return true;
    counter->total +=
        (double)(now.count - counter->last.count) * ((double)(now.enabled_ns - counter->last.enabled_ns) /
                                                     (double)(now.running_ns - counter->last.running_ns));
    counter->is_multiplexed |= now.running_ns < now.enabled_ns;
    counter->last = now;
    return true;
}

void counter_arm(struct counter *counter)
{
    if (!counter->is_armed && is_own(counter))
        counter->is_armed = KERNEL(ioctl, counter->descriptor, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

void counter_disarm(struct counter *counter)
{
    if (is_own(counter))
        KERNEL(ioctl, counter->descriptor, PERF_EVENT_IOC_DISABLE);
    counter->is_armed = false;
}
