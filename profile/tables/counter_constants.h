/* The numbers in the tables of counters and energy. */
#pragma once

#include <stdbool.h>

/* PAPI events in one run. */
#define MAX_EVENTS 12

enum energy_kind {
    ENERGY_OTHER,
    ENERGY_PACKAGE, /* contains its core and graphics domains */
    ENERGY_CORE,
    ENERGY_GRAPHICS,
    ENERGY_DRAM,
    ENERGY_PLATFORM, /* the whole node: contains all others */
    ENERGY_ACCELERATOR,
    ENERGY_KIND_COUNT
};

enum energy_source {
    ENERGY_POWERCAP,
    ENERGY_CRAY,
    ENERGY_PAPI
};

/* Whether domains of this kind are among those that add up to a node's energy without overlap, given the sum
 * of each kind. Some firmware's platform counter shows less than the packages that it should contain. */
static inline bool energy_kind_adds_up(enum energy_kind kind, const double sums[ENERGY_KIND_COUNT])
{
    if (sums[ENERGY_PLATFORM] > 0 && sums[ENERGY_PLATFORM] >= sums[ENERGY_PACKAGE])
        return kind == ENERGY_PLATFORM;
    return kind == ENERGY_PACKAGE || kind == ENERGY_DRAM || kind == ENERGY_ACCELERATOR;
}

static inline const char *energy_source_name(enum energy_source source)
{
    return source == ENERGY_POWERCAP ? "powercap" : source == ENERGY_CRAY ? "Cray pm_counters" : "PAPI";
}
