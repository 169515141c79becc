#include "libcollect/arch/x86_64/translator/builder.h"

#include "libcollect/arch/x86_64/translator/far_operands.h"

#include <string.h>

#define COUNTING_GPRS (1U << R8 | 1U << R9 | 1U << R10 | 1U << R11)

struct block_builder builder_begin(struct zone *zone, uintptr_t pc, enum native_place place, unsigned spilled)
{
    struct blocks *blocks = &zone->translator.blocks;
    struct code_block *block = &blocks->list[blocks->count++];
    *block = (struct code_block){.pc = pc,
                                 .start = zone->code.at - zone->code_start,
                                 .first_point = zone->point_count,
                                 .first_tally = blocks->tally_count,
                                 .copies = 1};
    struct block_builder builder = {.zone = zone,
                                    .code = &zone->code,
                                    .block = block,
                                    .state = {.spilled = spilled, .place = place},
                                    .scratch = zone->borrowed ? BORROWED_SCRATCH : NO_GPR,
                                    .first_site = zone->translator.buffer.site_count,
                                    .far_base = NO_GPR};
    builder_mark(&builder);
    return builder;
}

static bool continues(const struct point *last, const struct point *next)
{
    unsigned advance = last->place == PLACE_ALONG ? next->code_offset - last->code_offset : 0;
    return last->place == next->place && last->spilled == next->spilled && last->ahead == next->ahead &&
           last->native_offset + advance == next->native_offset;
}

void builder_mark(struct block_builder *builder)
{
    struct zone *zone = builder->zone;
    uint32_t first = builder->block->first_point;
    builder->state.code_offset = builder->code->at - zone_translation(zone, builder->block);
    if (zone->point_count > first &&
        zone->points[zone->point_count - 1].code_offset == builder->state.code_offset)
        zone->point_count--;
    if (zone->point_count == first || !continues(&zone->points[zone->point_count - 1], &builder->state))
        zone->points[zone->point_count++] = builder->state;
}

void builder_move_to(struct block_builder *builder, enum native_place place, unsigned native_offset)
{
    builder->state.place = place;
    builder->state.native_offset = native_offset;
    builder_mark(builder);
}

void builder_spill(struct block_builder *builder, enum gpr gpr)
{
    emit_store(builder->code, slot(&builder->zone->spills[gpr]), gpr);
    builder->state.spilled |= 1U << gpr;
    builder_mark(builder);
}

void builder_restore(struct block_builder *builder, enum gpr gpr)
{
    emit_load(builder->code, gpr, slot(&builder->zone->spills[gpr]));
    builder->state.spilled &= ~(1U << gpr);
    builder_mark(builder);
}

struct counters *builder_counters(const struct block_builder *builder)
{
    const struct blocks *blocks = &builder->zone->translator.blocks;
    return &blocks->counters[builder->block - blocks->list];
}

enum gpr builder_next_to_spill(struct zone *zone, unsigned gprs)
{
    for (;;) {
        enum gpr gpr = zone->spill_turn++ % GPR_COUNT;
        if (gprs >> gpr & 1)
            return gpr;
    }
}

void builder_add(struct block_builder *builder, uint64_t *counter, enum gpr plus, int amount, unsigned ahead)
{
    enum gpr gpr =
        builder->scratch == NO_GPR ? builder_next_to_spill(builder->zone, COUNTING_GPRS) : builder->scratch;
    if (builder->scratch == NO_GPR)
        builder_spill(builder, gpr);
    emit_load(builder->code, gpr, slot(counter));
    emit_lea(builder->code, gpr, indexed(gpr, plus, 1, amount));
    emit_store(builder->code, slot(counter), gpr);
    builder->state.ahead = ahead;
    builder_mark(builder);
    if (builder->scratch == NO_GPR)
        builder_restore(builder, gpr);
}

/* Returns the copy. */
static uint8_t *copy_bytes(struct block_builder *builder, const struct x86_instruction *instruction)
{
    unsigned offset = instruction->pc - builder->block->pc;
    uint8_t *copy = builder->code->at;
    builder_move_to(builder, instruction->flow == FLOW_REPEAT ? PLACE_REPEAT : PLACE_ALONG, offset);
    emit_bytes(builder->code, (const void *)instruction->pc, instruction->length);
    builder_move_to(builder, PLACE_FIXED, offset + instruction->length);
    return copy;
}

static void copy_with_operand(struct block_builder *builder, const struct x86_instruction *instruction)
{
    if (instruction->lea_gpr != NO_GPR && builder->far_base == NO_GPR &&
        far_operands_has(builder->zone, instruction)) {
        emit_constant(builder->code, instruction->lea_gpr, instruction->target);
        builder_move_to(builder, PLACE_FIXED, builder->state.native_offset + instruction->length);
        return;
    }
    bool is_far = far_operands_prepare(builder, instruction);
    uint8_t *copy = copy_bytes(builder, instruction);
    if (is_far) {
        far_operands_rebase(builder, instruction, copy);
    } else if (instruction->displacement_at) {
        int32_t displacement = (int32_t)(instruction->target - (uintptr_t)builder->code->at);
        memcpy(copy + instruction->displacement_at, &displacement, sizeof displacement);
    }
    if (!builder->lookahead)
        far_operands_end(builder);
}

void builder_copy(struct block_builder *builder, const struct x86_instruction *instruction)
{
    borrow_give_back(builder, instruction->gprs);
    copy_with_operand(builder, instruction);
    borrow_take(builder, instruction->gprs, instruction->written_gprs);
}

static uint8_t *add_exit(struct zone *zone, struct exit exit)
{
    uint32_t number = zone->exit_count++;
    uint8_t *stub = zone->stubs + (size_t)number * STUB_BYTES;
    struct code code = {.at = stub};
    zone->exits[number] = exit;
    emit_store32_constant(&code, slot(&zone->exit), number);
    emit_jump(&code, zone->head);
    return stub;
}

uint8_t *builder_exit(struct block_builder *builder, uintptr_t target, bool goes_native)
{
    return add_exit(builder->zone, (struct exit){.target = target, .goes_native = goes_native});
}

void builder_link(struct block_builder *builder, uint8_t *distance, uintptr_t target)
{
    struct zone *zone = builder->zone;
    const struct code_block *known =
        zone_watches(target) ? NULL : blocks_find(&zone->translator.blocks, target);
    bool is_backward = target <= builder->block->pc + builder->block->last_offset && !builder->block->callee;
    emit_aim(distance,
             known ? zone_translation(zone, known)
                   : add_exit(zone, (struct exit){target, distance - zone->code_start, is_backward, false}));
}
