/* One sample of lines in an LRU stack, which measures TIER_SIZES cache sizes at once: fetches, bytes used,
 * write-backs and reuse pairs. */
#pragma once

#include "libcollect/fingerprint/cache/recency.h"
#include "libcollect/fingerprint/cache/sources.h"

/* Most touches are of the few lines on top. Those have no place in the stack, but only a time of last use. */
#define FRONT_LINES 4

struct front {
    uint64_t lines[FRONT_LINES];
    uint64_t used_at[FRONT_LINES]; /* in touches; 0 for a free place */
    uint32_t entries[FRONT_LINES];
    uint32_t count;
};

struct tier {
    unsigned number, first_size, sizes;
    uint64_t reach_lines; /* lines further down the stack are dropped */
    struct line_sample sample;
    bool saw_all;          /* a line that is not in the stack is in none of the tier's caches */
    bool counts_accesses;  /* for `touches`: it is the densest that runs */
    uint64_t ramp_touches; /* left until a sample that is denser than usual is halved */
    uint64_t touches;
    uint64_t fetched_lines; /* by the smallest size, ever */
    struct front front;
    struct recency stack;
    struct line_state *lines; /* by entry of the stack */
    struct stay *stays;
    struct sources *sources;
};

/* False without memory. */
bool tier_init(struct tier *tier, unsigned number, struct sources *sources);

/* Starts with empty caches if `is_cold`, and else with unknown ones. Of two tiers with one seed, the sparser
 * sample is a subset of the other. */
void tier_begin(struct tier *tier, uint64_t seed, bool is_cold);

/* Flushes, and goes on with other lines at the present rate. What the caches hold of them is unknown. */
void tier_resample(struct tier *tier, uint64_t seed);

/* `choice` is for the tier's sample, or for one that includes it. */
void tier_consume(struct tier *tier, const struct selection *selection, const struct choice *choice);

/* Books what the lines in the stack have gathered so far. */
void tier_flush(struct tier *tier);

/* Flushes, and lets go of all numbers of sources. */
void tier_forget_sources(struct tier *tier);

/* The first size of the grid that holds a line with this many others above it, or CACHE_SIZES. */
static inline unsigned distance_of_depth(uint64_t lines)
{
    uint64_t steps = lines / (cache_size_bytes(0) / 2 / LINE_BYTES); /* the grid starts in steps of 4 KiB */
    if (steps < 2)
        return 0;
    unsigned doublings = 62 - __builtin_clzll(steps);
    unsigned size = 2 * doublings + (unsigned)(steps >> doublings & 1) + 1;
    return size < CACHE_SIZES ? size : CACHE_SIZES;
}
