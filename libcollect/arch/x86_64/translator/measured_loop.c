/* Loops of one block that are counted by how far a register has moved. Their copy has the same bytes at the
 * same place in a cache line, so it runs exactly as fast as the original, which an estimate from a window
 * relies on. */
#include "libcollect/arch/x86_64/translator/measured_loop.h"

#include "libcollect/arch/x86_64/translator/far_operands.h"

#include <stdlib.h>

#define LONGEST_EXECUTED_PADDING 16

/* Small enough that the distance between two ticks fits the register. */
#define LARGEST_NARROW_STEP 64
#define LARGEST_STEP (1 << 20)

static bool only_steps(const struct block_plan *plan, const struct x86_instruction *stepper)
{
    for (const struct x86_instruction *other = plan->instructions; other < plan->instructions + plan->count;
         other++)
        if (other != stepper && (other->written_gprs >> stepper->step.gpr & 1))
            return false;
    return labs(stepper->step.amount) <= (stepper->step.is_narrow ? LARGEST_NARROW_STEP : LARGEST_STEP);
}

const struct register_step *measured_loop_step(const struct zone *zone, const struct block_plan *plan)
{
    const struct register_step *step = NULL;
    for (const struct x86_instruction *each = plan->instructions; each < plan->instructions + plan->count;
         each++)
        if (each->step.amount && only_steps(plan, each))
            step = &each->step;
    return far_operands_fit_one_base(zone, plan->instructions, plan->instructions + plan->count) ? step
                                                                                                 : NULL;
}

static void align_like(struct code *code, uintptr_t pc)
{
    size_t bytes = (pc - (uintptr_t)code->at) % LINE_BYTES;
    uint8_t *end = code->at + bytes;
    if (bytes > LONGEST_EXECUTED_PADDING)
        emit_jump(code, end);
    emit_nops(code, end - code->at);
}

static void add_distance(struct block_builder *builder, const struct register_step *step)
{
    enum gpr distance = step->gpr == RCX ? RDX : RCX, total = step->gpr == RAX ? RDX : RAX;
    builder_spill(builder, distance);
    builder_spill(builder, total);
    emit_load(builder->code, distance, slot(&builder->zone->loop_start));
    emit_not(builder->code, distance);
    emit_lea(builder->code, distance, indexed(step->gpr, distance, 1, 1));
    if (step->is_narrow)
        emit_extend32(builder->code, distance);
    builder->scratch = total;
    builder_add(builder, &builder_counters(builder)->extra, distance, 0, 0);
    builder_add(builder, &builder_counters(builder)->entries, NO_GPR, 1, 0);
    builder->scratch = NO_GPR;
    builder_restore(builder, total);
    builder_restore(builder, distance);
}

void measured_loop_emit(struct block_builder *builder, const struct block_plan *plan,
                        const struct register_step *step)
{
    const struct x86_instruction *last = &plan->instructions[plan->count - 1];
    builder->block->step = *step;
    builder->block->cost_ps = 2 * (INCREMENT_COST_PS + SPILL_COST_PS);
    emit_store(builder->code, slot(&builder->zone->loop_start), step->gpr);
    builder->lookahead = plan->instructions;
    for (const struct x86_instruction *each = plan->instructions; each <= last; each++)
        far_operands_prepare(builder, each);
    align_like(builder->code, builder->block->pc);
    builder->state.ahead = 1;
    for (const struct x86_instruction *each = plan->instructions; each <= last; each++)
        builder_copy(builder, each);
    far_operands_end(builder);
    add_distance(builder, step);
}

void measured_loop_settle(struct zone *zone, const struct code_block *block, uint64_t value)
{
    uint64_t distance = value - zone->loop_start;
    zone->translator.blocks.counters[block - zone->translator.blocks.list].extra +=
        block->step.is_narrow ? (uint64_t)(int32_t)distance : distance;
}
