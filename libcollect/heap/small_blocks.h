/* Allocations that are too small to have a name. A sample of them tells where the others come from. */
#pragma once

#include "libcollect/heap/objects.h"

/* Books a sampled one that stands for `blocks` in all. The thread is held. */
void small_blocks_book(struct thread *thread, uint64_t path, size_t bytes, uint64_t blocks);

/* Watches it for touches, until it is removed or another takes its place. */
void small_blocks_add(uintptr_t start, size_t bytes, uint64_t path, uint64_t blocks);
void small_blocks_remove(uintptr_t start);

/* For the model: notes that the instruction `code` has come to `address`, if that is in a sampled block. */
void small_blocks_touch(struct thread *thread, uint64_t code, uintptr_t address);

/* The same for `last` and the `steps` addresses that led to it, if those are enough to have met a sampled
 * block. */
void small_blocks_touch_run(struct thread *thread, uint64_t code, uintptr_t last, int64_t stride,
                            uint64_t steps);
