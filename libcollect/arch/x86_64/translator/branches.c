/* The instructions that end a block. The stack holds native return addresses, so a return is an indirect
 * jump. */
#include "libcollect/arch/x86_64/translator/builder.h"

/* Spreads the call sites of one function over the lookup table. */
#define SALT_STEP 40503

static void spill_for_lookup(struct block_builder *builder)
{
    builder_spill(builder, RAX);
    builder_spill(builder, RCX);
    builder_spill(builder, RDX);
    builder->block->cost_ps += LOOKUP_COST_PS;
}

/* Jumps to the first entry for the key in RAX. Each branch has a jump of its own, which the processor can
 * predict. */
static void emit_lookup(struct block_builder *builder)
{
    struct zone *zone = builder->zone;
    emit_low16(builder->code, RCX, RAX);
    emit_lea(builder->code, RDX, slot(zone->lookup));
    emit_load32(builder->code, RCX, indexed(RDX, RCX, sizeof *zone->lookup, 0));
    emit_lea(builder->code, RCX, indexed(RDX, RCX, 1, zone->miss - (uint8_t *)zone->lookup));
    emit_jump_to_gpr(builder->code, RCX);
}

void branches_add_entry(struct zone *zone, uintptr_t key)
{
    struct block_builder builder = builder_begin(zone, zone->pc, PLACE_KEY, LOOKUP_GPRS | zone->borrowed);
    uint32_t *first = &zone->lookup[key % LOOKUP_SLOTS];
    emit_constant(builder.code, RCX, -key);
    emit_lea(builder.code, RCX, indexed(RCX, RAX, 1, 0));
    uint8_t *matches = emit_skip_if_rcx_zero(builder.code);
    emit_jump(builder.code, zone->miss + *first);
    emit_land(builder.code, matches);
    if (key != zone->pc) {
        builder.block->code = zone_call_site(zone, key);
        builder.block->callee = modules_code(zone->pc);
        builder.scratch = RCX;
        builder_add(&builder, &builder_counters(&builder)->entries, NO_GPR, 1, 0);
    }
    builder_move_to(&builder, PLACE_PC, 0);
    builder_restore(&builder, RAX);
    builder_restore(&builder, RCX);
    builder_restore(&builder, RDX);
    *first = zone_translation(zone, builder.block) - zone->miss;
}

void branches_emit_return(struct block_builder *builder, unsigned popped_bytes)
{
    spill_for_lookup(builder);
    emit_load(builder->code, RAX, based(RSP, 0));
    emit_store(builder->code, slot(&builder->zone->pc), RAX);
    emit_lea(builder->code, RSP, based(RSP, sizeof(uintptr_t) + popped_bytes));
    builder_move_to(builder, PLACE_PC, builder->state.native_offset + 1);
    emit_lookup(builder);
}

static void load_target(struct block_builder *builder, const struct x86_instruction *instruction)
{
    struct address source = instruction->source;
    if (instruction->source_gpr != NO_GPR) {
        emit_move(builder->code, RAX, instruction->source_gpr);
        return;
    }
    if (source.base == NO_GPR && source.index == NO_GPR) {
        emit_constant(builder->code, RAX, source.displacement);
        source.base = RAX;
        source.displacement = 0;
    }
    emit_load(builder->code, RAX, source);
}

/* Pushes a constant that place_constant() puts after the block. One store keeps the return's load fast. */
static uint8_t *push_later_constant(struct block_builder *builder)
{
    emit_push(builder->code, slot(builder->code->at));
    return builder->code->at - sizeof(int32_t);
}

static void place_constant(struct block_builder *builder, uint8_t *distance, uint64_t value)
{
    emit_aim(distance, builder->code->at);
    emit_bytes(builder->code, &value, sizeof value);
}

static void emit_indirect(struct block_builder *builder, const struct x86_instruction *instruction,
                          unsigned end_offset)
{
    bool is_call = instruction->flow == FLOW_INDIRECT_CALL;
    spill_for_lookup(builder);
    borrow_give_back(builder, instruction->gprs);
    load_target(builder, instruction);
    borrow_take(builder, instruction->gprs, 0);
    emit_store(builder->code, slot(&builder->zone->pc), RAX);
    if (is_call && builder->block->code) {
        uint64_t number = ++builder->zone->caller_count;
        builder->zone->callers[number] = builder->block - builder->zone->translator.blocks.list;
        emit_constant(builder->code, RCX, number << SALT_SHIFT | number * SALT_STEP % LOOKUP_SLOTS);
        emit_lea(builder->code, RAX, indexed(RAX, RCX, 1, 0));
    }
    uint8_t *constant = is_call ? push_later_constant(builder) : NULL;
    builder_move_to(builder, PLACE_KEY, end_offset);
    emit_lookup(builder);
    if (is_call)
        place_constant(builder, constant, instruction->pc + instruction->length);
}

static void emit_direct_call(struct block_builder *builder, const struct x86_instruction *instruction,
                             unsigned end_offset)
{
    uint8_t *constant = push_later_constant(builder);
    builder_move_to(builder, PLACE_TARGET, end_offset);
    builder_link(builder, emit_jump(builder->code, NULL), instruction->target);
    place_constant(builder, constant, instruction->pc + instruction->length);
}

static void emit_short_branch(struct block_builder *builder, const struct x86_instruction *instruction,
                              unsigned end_offset)
{
    emit_bytes(builder->code, (const void *)instruction->pc, instruction->length);
    uint8_t *taken = builder->code->at - 1;
    builder_move_to(builder, PLACE_FIXED, end_offset);
    uint8_t *onward = emit_jump(builder->code, NULL);
    emit_land(builder->code, taken);
    builder_move_to(builder, PLACE_TARGET, end_offset);
    builder_link(builder, emit_jump(builder->code, NULL), instruction->target);
    emit_aim(onward, builder->code->at);
}

void branches_screen_syscall(struct block_builder *builder)
{
    /* The system call overwrites both registers anyway. */
    emit_low16(builder->code, RCX, RAX);
    emit_lea(builder->code, R11, slot(builder->zone->native_syscalls));
    emit_load8(builder->code, RCX, indexed(R11, RCX, 1, 0));
    uint8_t *ordinary = emit_skip_if_rcx_zero(builder->code);
    emit_jump(builder->code, builder_exit(builder, builder->block->pc, true));
    emit_land(builder->code, ordinary);
}

bool branches_emit(struct block_builder *builder, const struct x86_instruction *instruction)
{
    unsigned end_offset = instruction->pc + instruction->length - builder->block->pc;
    switch (instruction->flow) {
    case FLOW_BRANCH:
        builder_link(builder, emit_branch(builder->code, instruction->condition, NULL), instruction->target);
        break;
    case FLOW_SHORT_BRANCH:
        emit_short_branch(builder, instruction, end_offset);
        break;
    case FLOW_JUMP:
        builder_link(builder, emit_jump(builder->code, NULL), instruction->target);
        return false;
    case FLOW_CALL:
        emit_direct_call(builder, instruction, end_offset);
        return false;
    case FLOW_INDIRECT_JUMP:
    case FLOW_INDIRECT_CALL:
        emit_indirect(builder, instruction, end_offset);
        return false;
    case FLOW_RETURN:
        branches_emit_return(builder, instruction->popped_bytes);
        return false;
    case FLOW_SYSCALL:
        builder_copy(builder, instruction);
        emit_constant(builder->code, RCX, instruction->pc + instruction->length);
        break;
    default:
        builder_copy(builder, instruction);
        break;
    }
    builder_move_to(builder, PLACE_FIXED, end_offset);
    return true;
}
