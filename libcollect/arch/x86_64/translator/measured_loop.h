/* Counts a loop's trips, give or take one for each interruption, without adding anything to its body. */
#pragma once

#include "libcollect/arch/x86_64/translator/block_plan.h"
#include "libcollect/arch/x86_64/translator/builder.h"

/* For a block that is a loop of its own: the step to count it by, or NULL if it has none. */
const struct register_step *measured_loop_step(const struct zone *zone, const struct block_plan *plan);

/* Writes the block. Its points are `ahead` while the trips so far are not yet in its counter. */
void measured_loop_emit(struct block_builder *builder, const struct block_plan *plan,
                        const struct register_step *step);

/* Adds those trips, given the value of the stepping register. */
void measured_loop_settle(struct zone *zone, const struct code_block *block, uint64_t value);
