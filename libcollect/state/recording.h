/* Whether the run is being recorded: SPOT_START, SPOT_DURATION and pauses. Time in which the process is
 * suspended is not recorded either. Safe in signal handlers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Recording needs all of these to be clear. */
enum pause_reason {
    PAUSED_BY_PROGRAM = 1, /* SPOT_PAUSED, MPI_Pcontrol, spot_pause() */
    PAUSED_BEFORE_START = 2,
    PAUSED_AFTER_DURATION = 4,
    PAUSED_BEFORE_FUNCTION = 8, /* SPOT_START_AT */
    PAUSED_AFTER_FUNCTION = 16  /* SPOT_STOP_AT */
};

extern _Atomic unsigned recording_pauses;

/* Up to date right after thread_now(), thread_switch() or recording_clock(). A wrapper counts a call only if
 * this holds. */
static inline bool recording_now(void)
{
    return __atomic_load_n((unsigned *)&recording_pauses, __ATOMIC_RELAXED) == 0;
}

/* For all threads. Neither nests. */
void recording_pause(enum pause_reason reason);
void recording_resume(enum pause_reason reason);

/* Also in a forked child. */
void recording_start(void);

/* The CPU time of the whole process while it was recording, and in `*all_ns` since recording_start(). */
uint64_t recording_cpu_ns(uint64_t *all_ns);

/* The latest pause or suspension, in times of clock_ns(). One that lasts ends at UINT64_MAX. */
struct recording_gap {
    uint64_t from_ns, until_ns;
};
struct recording_gap recording_last_gap(void);

/* The recorded time up to `raw_ns` of clock_ns(). `*steady_until_ns` is how long it will go on at full speed,
 * which is some milliseconds at most. */
uint64_t recording_clock(uint64_t raw_ns, uint64_t *steady_until_ns);
