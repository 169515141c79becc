/* Operands relative to RIP that translated code cannot reach, such as the executable's globals. A register
 * stands in for RIP. It is spilled once and serves the instructions that follow, until one of them needs it.
 * The copies keep their lengths. */
#pragma once

#include "libcollect/arch/x86_64/translator/builder.h"

bool far_operands_has(const struct zone *zone, const struct x86_instruction *instruction);

/* Before an instruction is copied. True if it has such an operand, and builder->far_base can now reach it. */
bool far_operands_prepare(struct block_builder *builder, const struct x86_instruction *instruction);

/* Makes the instruction's copy use that register. */
void far_operands_rebase(const struct block_builder *builder, const struct x86_instruction *instruction,
                         uint8_t *copy);

/* Gives the register back, if one is taken. Every way out of a block needs that first. */
void far_operands_end(struct block_builder *builder);

/* Whether one register that none of these instructions uses can serve them all. Preparing the first that has
 * such an operand then takes that register. */
bool far_operands_fit_one_base(const struct zone *zone, const struct x86_instruction *first,
                               const struct x86_instruction *end);
