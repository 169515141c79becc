/* The numbers in the tables of the cache fingerprint. */
#pragma once

#include <stdint.h>

#define LINE_BYTES 64
#define MODELLED_PAGE_BYTES 4096 /* of the modelled prefetcher and TLBs, whatever the machine has */

/* The grid of cache sizes: 8, 12, 16, 24 KiB and so on up to 1 GiB. A reuse has distance d if the caches
 * below size d have lost the line and size d still holds it; CACHE_SIZES stands for "beyond all". */
#define CACHE_SIZES 35

static inline uint64_t cache_size_bytes(unsigned size)
{
    return (uint64_t)(size % 2 ? 12288 : 8192) << (size / 2);
}

/* Tier t measures the sizes from t * TIER_SIZES on, with a sample of lines of its own. */
#define TIER_SIZES 12
#define TIERS 3

/* The unit of instructions.weighted_squares, which keeps its sums in range. */
#define WEIGHTED_SQUARE_UNIT 0x1p20

/* Strides are followed through this many nested loops. */
#define STRIDE_LEVELS 3

/* dependences.backs: stores further back than this do not hold a load up. */
#define NEAR_TRIPS 8

/* Where the earlier of two accesses to the same bytes lay, in terms of the load's strides. */
enum carrier {
    CARRIER_RUN,     /* in the same run of one stride */
    CARRIER_RUNS,    /* in an earlier run of the same run of runs */
    CARRIER_OUTER,   /* before that */
    CARRIER_UNCLEAR, /* the load followed no stride */
    CARRIERS
};

/* gaps.least and gaps.most have this added, so that they are positive. */
#define GAP_ZERO (INT64_C(1) << 50)

/* patterns.conflicts: caches of 64 sets, with these ways. */
#define CONFLICT_MODELS 6
#define CONFLICT_WAYS      \
    {                      \
        1, 2, 4, 8, 12, 16 \
    }

/* patterns.tlb_misses: TLBs of 4 KiB pages, with these entries. */
#define TLB_MODELS 3
#define TLB_ENTRIES   \
    {                 \
        64, 512, 2048 \
    }

/* prefetches.leads: cell n counts leads of 2^n accesses up to twice that; the last has all longer ones. */
#define LEAD_CLASSES 20

/* The table `readers` follows one line in 2^READERS_SHIFT, and tells this many threads apart. */
#define READERS_SHIFT 7
#define READER_SEATS 64

/* objects.object of all threads' stacks. An allocation has the id of its path, which is odd. */
#define STACK_OBJECT 2

enum object_kind {
    OBJECT_OTHER, /* small allocations, and whatever else has no name */
    OBJECT_STACK,
    OBJECT_GLOBAL,
    OBJECT_MODULE_DATA, /* a module's small variables and constants, or all if it has no symbols */
    OBJECT_ALLOCATION,
    OBJECT_MAPPING
};
