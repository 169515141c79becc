/* The intervals of a timeline. Needs no library.
 *
 * An interval's width is a power of two of nanoseconds, and it starts at a multiple of that on the wall
 * clock. So the intervals of all ranks line up, and a narrow one lies wholly inside one of any greater width.
 * Its id is its middle, whose lowest set bit tells the width. */
#pragma once

#include <stdint.h>

/* A rank doubles the width whenever its life would need more intervals than this. */
#define TIMELINE_INTERVALS 128

/* 34 ms, or about eight time samples. */
#define NARROWEST_INTERVAL_NS (UINT64_C(1) << 25)

/* A rank with many threads sums all but the main one under these numbers. */
enum thread_pool {
    POOL_OPENMP = 1000000, /* OpenMP's workers */
    POOL_WORKERS,          /* other threads that work */
    POOL_HELPERS           /* MPI's own, and those that hardly run */
};

static inline uint64_t interval_at(uint64_t wall_ns, uint64_t width_ns)
{
    return (wall_ns & -width_ns) | width_ns / 2;
}

static inline uint64_t interval_width_ns(uint64_t interval)
{
    return 2 * (interval & -interval);
}

static inline uint64_t interval_start_ns(uint64_t interval)
{
    return interval & (interval - 1);
}

/* The width for a life from `start_ns` to `end_ns`, which is no earlier. */
static inline uint64_t interval_width_for(uint64_t start_ns, uint64_t end_ns)
{
    uint64_t width_ns = NARROWEST_INTERVAL_NS;
    while (end_ns - (start_ns & -width_ns) >= TIMELINE_INTERVALS * width_ns && width_ns < UINT64_C(1) << 56)
        width_ns *= 2;
    return width_ns;
}
