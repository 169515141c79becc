/* A group of the kernel's counters for one thread, on high descriptors that the program may close or reuse at
 * any time. Safe in signal handlers; errno is preserved. */
#pragma once

#include "libcollect/protocol/perf.h"

struct counter {
    int descriptor; /* 0 while it is closed */
    uint64_t id;    /* the kernel's, to recognise the descriptor by */
};

struct counter_group {
    struct counter members[MAX_TERMS]; /* the first leads */
    struct perf_reading last;
    bool is_armed;
};

/* In the thread that it is to count. Closes what the group had before. */
bool counter_group_open(struct counter_group *group, const struct planned_group *plan);
void counter_group_close(struct counter_group *group);

/* False once the program has closed its leader. */
bool counter_group_is_open(const struct counter_group *group);

/* Gives the counts and times since the last reading. False if the program has closed a member. */
bool counter_group_read(struct counter_group *group, struct perf_reading *gain);

/* A group with a period counts up to its next overflow, sends the thread one TICK_SIGNAL, and stops. */
void counter_group_arm(struct counter_group *group);
void counter_group_disarm(struct counter_group *group);

/* Of a group that overflows. */
void counter_group_set_period(struct counter_group *group, uint64_t period);

/* Whether a descriptor has a number that a counter could have. */
bool counter_may_own(int descriptor);

/* Whether counters hold descriptors that the program is about to need, or has just failed to get. */
bool counter_is_in_the_way(bool program_has_failed);
