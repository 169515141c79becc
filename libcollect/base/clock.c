#include "libcollect/base/clock.h"

#include "libcollect/base/kernel.h"

#include <string.h>

/* Long enough for an error of one part in ten thousand. */
#define CALIBRATION_NS 300000

uint64_t clock_stamp_scale;

uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME)
        clock_gettime(clock, &now);
    else
        KERNEL(clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

struct clock_pair {
    uint64_t stamp, ns;
};

/* Keeps the tightest of a few tries, since any one may be preempted. */
static struct clock_pair read_both_clocks(void)
{
    struct clock_pair best = {0};
    uint64_t best_span = UINT64_MAX;
    for (int try = 0; try < 8; try++) {
        uint64_t before = processor_time_stamp();
        uint64_t ns = clock_read_ns(CLOCK_MONOTONIC);
        uint64_t span = processor_time_stamp() - before;
        if (span < best_span) {
            best_span = span;
            best = (struct clock_pair){before + span / 2, ns};
        }
    }
    return best;
}

/* The kernel offers the counter as a clock source only while it keeps step across cores. */
static bool counter_is_steady(void)
{
    char sources[256];
    struct time_stamp_source source = processor_time_stamp_source();
    const char *path = source.is_invariant
                           ? "/sys/devices/system/clocksource/clocksource0/available_clocksource"
                           : "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    return source.name && kernel_read_file(path, sources, sizeof sources) > 0 && strstr(sources, source.name);
}

void clock_calibrate(void)
{
    if (!counter_is_steady())
        return;
    struct clock_pair first = read_both_clocks(), last;
    do
        last = read_both_clocks();
    while (last.ns - first.ns < CALIBRATION_NS && last.stamp - first.stamp < 100ULL * CALIBRATION_NS);
    if (last.stamp > first.stamp)
        clock_stamp_scale = ((unsigned __int128)(last.ns - first.ns) << 32) / (last.stamp - first.stamp);
}
