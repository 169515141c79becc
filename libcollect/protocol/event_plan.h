/* What a rank is to count. Its keeper has PAPI turn event names into the kernel's terms and leaves the result
 * in the segment; each thread then opens and reads its own counters. PAPI itself never enters the program. */
#pragma once

#include "profile/tables/counter_constants.h"

#include <stdint.h>

/* A preset is a weighted sum of up to this many counters, and no group has more. */
#define MAX_TERMS 12

/* The members of perf_event_attr that select an event. */
struct planned_counter {
    uint64_t config, config1, config2;
    uint64_t period; /* 0 unless its overflow is sampled */
    uint32_t type;
    uint8_t exclude_user, exclude_kernel;
};

/* Counters that the kernel runs all at once or not at all. One with a period is alone in its group. */
struct planned_group {
    uint32_t size;
    struct planned_counter counters[MAX_TERMS];
};

/* An event comes again, in another group, where a ratio needs it there. */
struct planned_event {
    char name[128];
    uint32_t group;
    double weights[MAX_TERMS]; /* of that group's counters */
};

struct event_plan {
    _Atomic uint32_t ready; /* a futex; nothing changes once it is set */
    uint32_t group_count, event_count, problem_count;
    struct planned_group groups[MAX_EVENTS];
    struct planned_event events[MAX_EVENTS];
    char problems[MAX_EVENTS][256]; /* one sentence each */
};
