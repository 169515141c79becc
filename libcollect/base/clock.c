#include "libcollect/base/clock.h"

#include "libcollect/base/kernel.h"

#include <string.h>

/* Long enough for an error of one part in ten thousand. */
#define CALIBRATION_NS 300000

uint64_t clock_tick_scale;

uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME)
        clock_gettime(clock, &now);
    else
        KERNEL(clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

#ifdef __x86_64__
#include <cpuid.h>

struct reading {
    uint64_t ticks, ns;
};

/* Keeps the tightest of a few tries, since any one may be preempted. */
static struct reading read_both_clocks(void)
{
    struct reading best = {0};
    uint64_t best_span = UINT64_MAX;
    for (int try = 0; try < 8; try++) {
        uint64_t before = __builtin_ia32_rdtsc();
        uint64_t ns = clock_read_ns(CLOCK_MONOTONIC);
        uint64_t span = __builtin_ia32_rdtsc() - before;
        if (span < best_span) {
            best_span = span;
            best = (struct reading){before + span / 2, ns};
        }
    }
    return best;
}

/* The kernel offers the counter as a clock source only while it keeps step across cores. */
static bool counter_is_steady(void)
{
    char sources[256];
    unsigned eax, ebx, ecx, edx = 0;
    __get_cpuid(0x80000007, &eax, &ebx, &ecx, &edx);
    bool invariant = edx & 1U << 8;
    const char *path = invariant ? "/sys/devices/system/clocksource/clocksource0/available_clocksource"
                                 : "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    return kernel_read_file(path, sources, sizeof sources) > 0 && strstr(sources, "tsc");
}

void clock_calibrate(void)
{
    if (!counter_is_steady())
        return;
    struct reading first = read_both_clocks(), last;
    do
        last = read_both_clocks();
    while (last.ns - first.ns < CALIBRATION_NS && last.ticks - first.ticks < 100ULL * CALIBRATION_NS);
    if (last.ticks > first.ticks)
        clock_tick_scale = ((unsigned __int128)(last.ns - first.ns) << 32) / (last.ticks - first.ticks);
}
#else
void clock_calibrate(void)
{
}
#endif
