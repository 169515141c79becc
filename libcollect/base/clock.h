/* A cheap monotonic clock. */
#pragma once

#include <stdint.h>
#include <time.h>

#define SECOND_NS 1000000000ULL

/* Nanoseconds per time-stamp tick, times 2^32; 0 where that counter is not steady. */
extern uint64_t clock_tick_scale;

void clock_calibrate(void);

/* Reads one of the kernel's clocks. Safe in a signal handler. */
uint64_t clock_read_ns(clockid_t clock);

/* Wall time from an arbitrary origin, the same in all threads. */
static inline uint64_t clock_ns(void)
{
#ifdef __x86_64__
    if (__builtin_expect(clock_tick_scale != 0, 1))
        return (uint64_t)((unsigned __int128)__builtin_ia32_rdtsc() * clock_tick_scale >> 32);
#endif
    return clock_read_ns(CLOCK_MONOTONIC);
}
