/* Finds the accesses of a pass that lie at known distances from each other, and so need only one entry in the
 * trace: fields of a record, slots of a frame, and an array's elements in the copies of an unrolled loop. */
#pragma once

#include "libcollect/arch/x86_64/translator/block_plan.h"

struct bundle {
    uint8_t leader; /* its first access */
    uint8_t size;
    uint8_t first_site; /* counted from the pass's first */
    int8_t low, high;   /* the bytes that it spans, from the leader's address */
};

/* Accesses are numbered in the order in which they run, and bundles in that of their leaders. */
struct bundles {
    unsigned count, access_count;
    struct bundle list[BLOCK_MAX_ENTRIES];
    struct bundle_member {
        uint8_t bundle;
        uint8_t site; /* counted from the pass's first */
        int8_t at;    /* its address, from the leader's */
    } members[BLOCK_MAX_ENTRIES];
};

/* For a pass through so many copies of the block. False if each access needs an entry of its own. */
bool bundles_find(struct bundles *bundles, const struct block_plan *plan, unsigned copies);
