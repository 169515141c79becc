/* Allocations that are too small to have a name. A sample of them tells where the others come from. */
#pragma once

#include "libcollect/heap/objects.h"

/* Small allocations that the thread makes before it samples the next. */
extern __thread int64_t small_blocks_countdown;

/* For wrappers, before each small allocation. */
static inline bool small_blocks_count(void)
{
    return --small_blocks_countdown < 0 && objects_min_bytes != SIZE_MAX;
}

/* After one for which that was true. Preserves errno. */
void small_blocks_add(const void *start, size_t bytes);

/* Before any allocation for which objects_may_start_at() holds is given back. */
void small_blocks_remove(const void *start);

/* For the model: notes that the instruction `code` has come to `address`, if that is in a sampled block. */
void small_blocks_touch(struct thread *thread, uint64_t code, uintptr_t address);

/* The same for `last` and the `steps` addresses that led to it, if those are enough to have met a sampled
 * block. */
void small_blocks_touch_run(struct thread *thread, uint64_t code, uintptr_t last, int64_t stride,
                            uint64_t steps);
