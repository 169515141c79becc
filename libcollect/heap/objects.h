/* Which data object holds an address: a global, a stack or a large allocation. One map serves all threads. */
#pragma once

#include "libcollect/state/restraint.h"
#include "libcollect/state/settings.h"
#include "libcollect/state/thread.h"

/* The columns of the table `objects`. Never freed. */
struct object {
    uint64_t id;
    enum object_kind kind;
    uint32_t module;
    uint64_t address, path;
    uint64_t bytes, live_bytes, most_live_bytes;
};

struct object_range {
    uintptr_t low, high;
    struct object *object;
};

/* Only traces have a use for them. */
static inline bool objects_are_wanted(void)
{
    return (settings.mode == MODE_SAMPLE || settings.mode == MODE_FULL) && !restraint_holds(NO_TRANSLATION);
}

/* Until this has succeeded, no allocation is named. */
bool objects_start(void);

/* Changes whenever a range that objects_find() gave may have become wrong. */
extern _Atomic uint32_t objects_generation;

/* The object at `address`, with a range around that address that is all of it. For the model: takes no lock.
 */
struct object_range objects_find(uintptr_t address);

/* The object of OBJECT_OTHER. */
extern struct object objects_other;

/* Smaller allocations have no name. */
#define NAMED_BYTES 2048

/* That, or SIZE_MAX until objects_start(). */
extern size_t objects_min_bytes;

/* For wrappers, after an allocation of at least objects_min_bytes. Preserves errno. */
void objects_add(const void *start, size_t bytes, enum object_kind kind);

/* For wrappers, before memory is given back: forgets what overlaps it. */
void objects_remove(const void *start, size_t bytes);

/* How many named or sampled allocations start at an address with this hash, so that free() need look no
 * further. */
#define OBJECT_FILTER_BITS 14
extern _Atomic uint16_t objects_filter[1 << OBJECT_FILTER_BITS];

static inline _Atomic uint16_t *objects_filter_cell(uintptr_t start)
{
    return &objects_filter[start * 0x9e3779b97f4a7c15U >> (64 - OBJECT_FILTER_BITS)];
}

static inline bool objects_may_start_at(const void *start)
{
    return atomic_load_explicit(objects_filter_cell((uintptr_t)start), memory_order_relaxed) != 0;
}

/* In sorted ranges that do not overlap, narrows `found` to the one that holds `address`, and returns true, or
 * else to the gap around it. */
bool objects_narrow_range(const struct object_range *ranges, size_t count, uintptr_t address,
                          struct object_range *found);
