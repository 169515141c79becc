/* Measures how fast the program runs natively, and so what counting costs, by the program's own counters.
 *
 * A loop that outlasts several ticks keeps its index or pointer in a register or on the stack. Such a word
 * moves steadily from tick to tick. How far it moves in a count window says how long the same work takes
 * outside one. Safe in signal handlers. */
#pragma once

#include "libcollect/arch/registers.h"
#include "libcollect/state/thread.h"

/* A word that has moved in a count window. It is a loop's counter only if a block of its function ran as
 * often as it stepped; else it may be a clock, or a counter that other threads share. */
struct pace_reading {
    uintptr_t function, function_end;
    int64_t steps;
    double speed; /* in windows, over that outside */

    /* Its loop has begun anew at times. If that happens between all ticks outside windows, the word seems to
     * move less than it does there, and the speed is too high. */
    bool has_turned;
};

#define PACE_READINGS 8

struct pace_readings {
    struct pace_reading list[PACE_READINGS]; /* the outermost frame's first */
    unsigned count;
};

/* How the thread ran between two ticks. */
enum pace_kind {
    PACE_NATIVE,
    PACE_COUNTED,
    PACE_MIXED
};

struct pace;

/* NULL if there is no memory to spare. It lasts until memory_release(memory_owner). */
struct pace *pace_create(const void *memory_owner);

/* At each tick, with the time that the thread has worked since the one before, without translating. Only
 * PACE_COUNTED yields readings. */
struct pace_readings pace_read(struct pace *pace, struct thread *thread, const struct registers *registers,
                               enum pace_kind kind, double work_ns);
