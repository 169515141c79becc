/* Chooses the allocations that stand for those without a name. A thread takes one after every so many bytes,
 * in each class of sizes. */
#pragma once

#include "libcollect/state/thread.h"

/* Each block counts this much more, so that the tiniest are met too. */
#define BLOCK_SURCHARGE_BYTES 16

/* Once the countdown is below 0: the bytes that this block stands for, or 0 for the first. It begins the next
 * gap, which grows with `estimated_bytes`, the live memory that is known from samples. */
uint64_t block_sampling_take(struct block_sampler *sampler, uint32_t thread_number, uint64_t estimated_bytes);

/* For a sample that has shown memory to grow. Those are few, and need not be earned. */
void block_sampling_refund(struct block_sampler *sampler);
