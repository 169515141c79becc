/* What the names of PAPI's events mean: which two make a ratio, for the keeper to count them together and
 * for the report to divide them. */
#pragma once

#include <stdbool.h>

struct event_ratio {
    const char *name; /* as the column `event` shows it */
    const char *label;
    bool is_share;                         /* from 0 to 1 */
    const char *numerators, *denominators; /* choices, by spaces and the best first */
};

#define EVENT_RATIO_COUNT 9
extern const struct event_ratio event_ratios[EVENT_RATIO_COUNT];

/* Where the first of the choices that is among the names stands; `count` if none is. */
unsigned event_choose(const char *choices, const char *const *names, unsigned count);

/* The level of the cache whose misses an event counts, from 1; 0 for other events. */
unsigned event_missed_level(const char *name);
