/* Which data object holds an address: a global, a stack or a large allocation. One map serves all threads. */
#pragma once

#include "libcollect/state/thread.h"

/* The columns of the table `objects`. Never freed. */
struct object {
    uint64_t id;
    enum object_kind kind;
    uint32_t module;
    uint64_t address, path, label;
    uint64_t bytes, most_live_bytes;
};

struct object_range {
    uintptr_t low, high;
    struct object *object;
};

/* Makes room for the named allocations, of which there can be `most` at once. */
bool objects_start(size_t most);

/* Changes whenever a range that objects_find() gave may have become wrong. */
extern _Atomic uint32_t objects_generation;

/* The object at `address`, with a range around that address that is all of it. For the model: takes no lock.
 */
struct object_range objects_find(uintptr_t address);

/* The object of OBJECT_OTHER. */
extern struct object objects_other;

/* Smaller allocations have no name. */
#define NAMED_BYTES 2048

/* One thread at a time may change the map. The first replaces whatever the range overlaps, and does nothing
 * more if the map is full. */
void objects_add(struct object_range range);

/* Forgets the range that starts there, if it is of that object. */
void objects_remove(uintptr_t start, const struct object *object);
void objects_remove_all(void);

/* In sorted ranges that do not overlap, narrows `found` to the one that holds `address`, and returns true, or
 * else to the gap around it. */
bool objects_narrow_range(const struct object_range *ranges, size_t count, uintptr_t address,
                          struct object_range *found);
