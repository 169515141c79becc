#include "libcollect/arch/x86_64/translator/far_operands.h"

#include <string.h>

#define MODRM_REGISTER_FIELD 0x38
#define MODRM_DISPLACEMENT32 0x80

#define LOW_BASES (0xffU & ~(1U << RSP))
#define HIGH_BASES (1U << R8 | 1U << R9 | 1U << R10 | 1U << R11)

bool far_operands_has(const struct zone *zone, const struct x86_instruction *instruction)
{
    return instruction->displacement_at && !emit_reaches(zone->code_start, instruction->target);
}

/* The registers that can stand in the ModRM byte without a change of prefix or length. */
static unsigned bases_for(const struct x86_instruction *instruction)
{
    return (instruction->extends_base ? HIGH_BASES : LOW_BASES) & ~instruction->gprs;
}

static bool is_near(uintptr_t origin, uintptr_t target)
{
    return (int64_t)(target - origin) == (int32_t)(target - origin);
}

/* Those that the instructions from `first` on leave alone for longest. */
static unsigned longest_free(unsigned gprs, const struct x86_instruction *first,
                             const struct x86_instruction *end)
{
    for (; first < end && (gprs & ~first->gprs); first++)
        gprs &= ~first->gprs;
    return gprs;
}

static void take_base(struct block_builder *builder, const struct x86_instruction *instruction)
{
    unsigned choices = bases_for(instruction);
    if (builder->lookahead)
        choices = longest_free(choices, builder->lookahead, builder->lookahead_end);
    /* Lookups spill these three all the time. */
    if (choices & ~LOOKUP_GPRS)
        choices &= ~LOOKUP_GPRS;
    builder->far_base = builder_next_to_spill(builder->zone, choices);
    builder->far_origin = instruction->target;
    builder_spill(builder, builder->far_base);
    emit_constant(builder->code, builder->far_base, builder->far_origin);
    builder->block->cost_ps += SPILL_COST_PS;
}

static bool can_serve(const struct block_builder *builder, const struct x86_instruction *instruction)
{
    return builder->far_base != NO_GPR && (bases_for(instruction) >> builder->far_base & 1) &&
           is_near(builder->far_origin, instruction->target);
}

bool far_operands_prepare(struct block_builder *builder, const struct x86_instruction *instruction)
{
    if (instruction->gprs >> builder->far_base & 1)
        far_operands_end(builder);
    if (!far_operands_has(builder->zone, instruction))
        return false;
    if (!can_serve(builder, instruction)) {
        far_operands_end(builder);
        take_base(builder, instruction);
    }
    return true;
}

void far_operands_rebase(const struct block_builder *builder, const struct x86_instruction *instruction,
                         uint8_t *copy)
{
    int32_t displacement = (int32_t)(instruction->target - builder->far_origin);
    copy[instruction->modrm_at] =
        MODRM_DISPLACEMENT32 | (copy[instruction->modrm_at] & MODRM_REGISTER_FIELD) | (builder->far_base & 7);
    memcpy(copy + instruction->displacement_at, &displacement, sizeof displacement);
}

void far_operands_end(struct block_builder *builder)
{
    if (builder->far_base != NO_GPR)
        builder_restore(builder, builder->far_base);
    builder->far_base = NO_GPR;
}

bool far_operands_fit_one_base(const struct zone *zone, const struct x86_instruction *first,
                               const struct x86_instruction *end)
{
    unsigned free = ALL_GPRS;
    const struct x86_instruction *leader = NULL;
    for (; first < end; first++) {
        free &= ~first->gprs;
        if (!far_operands_has(zone, first))
            continue;
        leader = leader ? leader : first;
        free &= is_near(leader->target, first->target) ? bases_for(first) : 0;
    }
    return !leader || free;
}
