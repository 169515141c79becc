/* A cheap monotonic clock. */
#pragma once

#include "libcollect/arch/processor.h"

#include <stdint.h>
#include <time.h>

#define SECOND_NS 1000000000ULL

/* Nanoseconds per step of processor_time_stamp(), times 2^32; 0 where that counter is not steady. */
extern uint64_t clock_stamp_scale;

void clock_calibrate(void);

/* Reads one of the kernel's clocks. Safe in a signal handler. */
uint64_t clock_read_ns(clockid_t clock);

/* Wall time from an arbitrary origin, the same in all threads. */
static inline uint64_t clock_ns(void)
{
    if (__builtin_expect(clock_stamp_scale != 0, 1))
        return (uint64_t)((unsigned __int128)processor_time_stamp() * clock_stamp_scale >> 32);
    return clock_read_ns(CLOCK_MONOTONIC);
}
