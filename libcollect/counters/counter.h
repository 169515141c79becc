/* One of the kernel's counters for one thread, on a high descriptor that the program may close or reuse at
 * any time. Safe in signal handlers; errno is preserved. */
#pragma once

#include "libcollect/counters/perf.h"

struct counter {
    int descriptor; /* 0 while it is closed */
    uint64_t id;    /* the kernel's, to recognise the descriptor by */
    struct perf_reading last;
    double total; /* scaled up for the time that it was multiplexed out */
    bool is_multiplexed;
    bool is_armed;
};

/* In the thread that it is to count. `total` goes on from where it stood. */
bool counter_open(struct counter *counter, const struct planned_counter *plan);
void counter_close(struct counter *counter);

/* Brings `total` up to date. False if the descriptor is no longer its own. */
bool counter_update(struct counter *counter);

/* A counter with a period counts up to its next overflow, sends the thread one TICK_SIGNAL, and stops. */
void counter_arm(struct counter *counter);
void counter_disarm(struct counter *counter);

/* Whether a descriptor has a number that a counter could have. */
bool counter_may_own(int descriptor);

/* Whether counters hold descriptors that the program is about to need, or has just failed to get. */
bool counter_is_in_the_way(bool program_has_failed);
