/* Chooses the allocations that stand for those without a name. A thread takes one after every so many bytes,
 * in each class of sizes, so that blocks which pile up are not lost among those of another size that come and
 * go. */
#pragma once

#include "libcollect/state/thread.h"

/* Each block counts this much more, so that the tiniest are met too. */
#define BLOCK_SURCHARGE_BYTES 16

/* Once the countdown is below 0: the bytes that this block stands for, or 0 for the first. It begins the next
 * gap, which grows with `estimated_bytes`, the live memory that is known from samples. */
uint64_t block_sampling_take(struct thread *thread, struct block_sampler *sampler, uint64_t estimated_bytes);

/* After a sample that has shown memory to grow. Those are few, and need not be earned. */
void block_sampling_note_growth(struct block_sampler *sampler);
