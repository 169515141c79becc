#include "libcollect/arch/x86_64/translator/block_plan.h"

#include "libcollect/arch/x86_64/translator/builder.h"
#include "libcollect/fingerprint/code/sequences.h"
#include "libcollect/unwind/eh_frame.h"
#include "profile/tables/ids.h"

#include <string.h>

#define DW_CFA_ADVANCE_LOC 0x40

/* The executable bytes from `pc` on. */
static size_t room_at(const struct module *module, uintptr_t pc)
{
    for (const ElfW(Phdr) *header = module->headers; header < module->headers + module->header_count;
         header++) {
        uintptr_t offset = pc - module->bias - header->p_vaddr;
        if (header->p_type == PT_LOAD && (header->p_flags & PF_X) && offset < header->p_memsz)
            return header->p_memsz - offset;
    }
    return 0;
}

const struct module *block_plan_module(uintptr_t pc)
{
    const struct module *module = modules_find(pc);
    return module && !module->rewritable && pc - module->bias <= UINT32_MAX && room_at(module, pc) ? module
                                                                                                   : NULL;
}

static bool stands_alone(const struct x86_instruction *instruction)
{
    return instruction->flow == FLOW_SYSCALL || instruction->flow == FLOW_REPEAT;
}

void block_plan_read(struct block_plan *plan, const struct module *module, uintptr_t pc,
                     unsigned most_instructions, bool traces)
{
    plan->module = module;
    plan->is_counted = module->kind == MODULE_PROGRAM || module->kind == MODULE_LIBRARY;
    plan->count = 0;
    plan->entries = 0;
    plan->has_accesses = false;
    size_t room = room_at(module, pc);
    while (plan->count < most_instructions && !sequences_hold(module, pc)) {
        struct x86_instruction *instruction = &plan->instructions[plan->count];
        instruction_decode(instruction, pc, room);
        unsigned entries = traces ? plan->entries + tracing_entries(instruction) : 0;
        bool overflows = entries > BLOCK_MAX_ENTRIES;
        if (instruction->flow == FLOW_UNKNOWN || overflows || (plan->count && stands_alone(instruction)))
            return;
        plan->count++;
        plan->entries = entries;
        plan->has_accesses |= instruction->access_count > 0;
        if (instruction->flow != FLOW_PLAIN)
            return;
        pc += instruction->length;
        room -= instruction->length;
    }
}

unsigned block_plan_counter_position(const struct block_plan *plan)
{
    unsigned position = 0;
    while (position < plan->count && !plan->instructions[position].sets_flags)
        position++;
    return position;
}

enum dead_flags block_plan_dead_flags(const struct block_plan *plan)
{
    enum dead_flags dead = DEAD_NONE;
    for (unsigned i = 0; i < plan->count && !plan->instructions[i].reads_flags; i++) {
        if (plan->instructions[i].sets_carry)
            return DEAD_ALL;
        if (plan->instructions[i].sets_flags)
            dead = DEAD_BUT_CARRY;
    }
    return dead;
}

/* If `pc` holds a linkage stub, the pointer that it jumps through; else 0. */
static uintptr_t link_slot_of(const struct module *module, uintptr_t pc)
{
    static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
    size_t room = room_at(module, pc);
    size_t skipped =
        room > sizeof endbr64 && memcmp((const void *)pc, endbr64, sizeof endbr64) == 0 ? sizeof endbr64 : 0;
    struct x86_instruction first;
    instruction_decode(&first, pc + skipped, room - skipped);
    return first.flow == FLOW_INDIRECT_JUMP && first.displacement_at && first.target >= module->low &&
                   first.target < module->high
               ? first.target
               : 0;
}

/* The cold part of a function has a description too, but one that starts inside a frame. */
static bool starts_function(const struct module *module, uintptr_t pc)
{
    struct frame_description description;
    if (!eh_frame_find(module, pc, &description) || description.start != pc)
        return false;
    uint8_t first = cursor_unsigned(&description.instructions, 1);
    return first <= 4 || (first & 0xc0) == DW_CFA_ADVANCE_LOC; /* nothing, or an advance of some width */
}

static void describe_call(const struct block_plan *plan, struct code_block *block)
{
    const struct x86_instruction *last = &plan->instructions[plan->count - 1];
    if (last->flow != FLOW_CALL && last->flow != FLOW_JUMP)
        return;
    bool is_loop = last->target >= block->pc && last->target <= last->pc;
    if (last->flow == FLOW_JUMP && is_loop)
        return;
    block->link_slot = link_slot_of(plan->module, last->target);
    if (last->flow == FLOW_CALL || block->link_slot || starts_function(plan->module, last->target))
        block->callee = modules_code(last->target);
}

static struct instruction_tally tally_of(const struct x86_instruction *instruction,
                                         const struct code_block *block)
{
    unsigned accesses = instruction->gather_lanes ? instruction->gather_lanes : instruction->access_count;
    unsigned bytes = instruction->access_count ? instruction->accesses[0].bytes : 0;
    return (struct instruction_tally){.offset = instruction->pc - block->pc,
                                      .traits = instruction->traits,
                                      .accesses = instruction->traits & TRAIT_PREFETCH ? 0 : accesses,
                                      .flops = instruction->flops,
                                      .access_bytes =
                                          instruction->flow == FLOW_REPEAT ? STRING_ACCESS_BYTES : bytes,
                                      .precision = instruction->precision,
                                      .lanes = instruction->lanes};
}

bool block_plan_describe(const struct block_plan *plan, struct blocks *blocks, struct code_block *block)
{
    const struct x86_instruction *last = &plan->instructions[plan->count - 1];
    block->last_offset = last->pc - block->pc;
    block->target = last->target;
    if (!plan->is_counted)
        return false;
    block->code = code_id(plan->module->id, block->pc - plan->module->bias);
    block->element_bytes = last->flow == FLOW_REPEAT ? last->accesses[0].bytes : 0;
    for (const struct x86_instruction *instruction = plan->instructions; instruction <= last; instruction++) {
        if (!block->tallies || instruction->access_count || instruction->flops) {
            blocks->tallies[blocks->tally_count++] = tally_of(instruction, block);
            block->tallies++;
        }
        blocks->tallies[blocks->tally_count - 1].instructions++;
    }
    for (uint32_t i = block->first_tally; i < blocks->tally_count; i++) {
        block->flops += blocks->tallies[i].flops;
        block->accesses += blocks->tallies[i].accesses;
    }
    describe_call(plan, block);
    return plan->module->kind == MODULE_PROGRAM && (block->link_slot || last->flow == FLOW_INDIRECT_CALL);
}
