/* Lays translated blocks out in their native order, so that branches fall through as they do natively. */
#include "libcollect/arch/x86_64/translator/far_operands.h"
#include "libcollect/arch/x86_64/translator/measured_loop.h"
#include "libcollect/fingerprint/code/sequences.h"

/* How far to translate ahead of what has run: further in a loop, to keep its body in one piece. */
#define CHAIN_BLOCKS 4
#define LOOP_CHAIN_BLOCKS 16

/* A counter in memory takes about six cycles from one increment to the next, which a tight loop would feel.
 */
#define UNROLLED_INSTRUCTIONS 48
#define MAX_COPIES TRACE_PASS_TRIPS
#define LOOP_ALIGNMENT 32

/* More copies make longer bundles. */
#define TRACED_UNROLLED_INSTRUCTIONS BLOCK_MAX_INSTRUCTIONS

struct block_work {
    struct block_builder builder;
    const struct block_plan *plan;
    const struct x86_instruction *last;
    unsigned counter_position;
    bool is_traced, marks_call;
};

static bool is_own_loop(const struct block_plan *plan)
{
    const struct x86_instruction *last = &plan->instructions[plan->count - 1];
    return last->flow == FLOW_BRANCH && last->target == plan->instructions[0].pc;
}

static unsigned copies_for(const struct block_plan *plan, bool is_traced)
{
    unsigned copies = 1, instructions = is_traced ? TRACED_UNROLLED_INSTRUCTIONS : UNROLLED_INSTRUCTIONS;
    while (plan->is_counted && is_own_loop(plan) && copies < MAX_COPIES &&
           2 * copies * plan->count <= instructions && 2 * copies * plan->entries <= BLOCK_MAX_ENTRIES)
        copies *= 2;
    return copies;
}

static const struct register_step *step_for(const struct zone *zone, const struct block_plan *plan)
{
    return zone->translator.estimates && is_own_loop(plan) ? measured_loop_step(zone, plan) : NULL;
}

static void count_without_flags(struct block_work *work)
{
    struct block_builder *builder = &work->builder;
    struct counters *counters = builder_counters(builder);
    builder_add(builder, &counters->entries, NO_GPR, 1, builder->block->copies);
    if (builder->block->element_bytes)
        builder_add(builder, &counters->extra, RCX, 0, 1);
    builder->block->cost_ps += INCREMENT_COST_PS + SPILL_COST_PS;
}

static void count_with_flags(struct block_builder *builder)
{
    emit_increment(builder->code, slot(&builder_counters(builder)->entries));
    builder->state.ahead = builder->block->copies;
    builder_mark(builder);
    builder->block->cost_ps += builder->block->flops ? HIDDEN_INCREMENT_COST_PS : INCREMENT_COST_PS;
}

/* Everything but the last instruction, if that is not a plain one. */
static void emit_body(struct block_work *work, bool counts)
{
    struct block_builder *builder = &work->builder;
    const struct block_plan *plan = work->plan;
    if (counts && work->is_traced)
        tracing_check_room(builder, block_plan_dead_flags(plan));
    /* Without bundles, the copies of an unrolled loop share their sites. */
    if (!builder->bundles)
        builder->zone->translator.buffer.site_count = builder->first_site;
    if (counts && work->counter_position == plan->count)
        count_without_flags(work);
    for (unsigned i = 0; i < plan->count; i++) {
        const struct x86_instruction *instruction = &plan->instructions[i];
        if (work->is_traced)
            tracing_emit(builder, instruction, plan->module);
        if (counts && i == work->counter_position)
            count_with_flags(builder);
        /* Tracing spills registers of its own between the instructions. */
        builder->lookahead = builder->zone->translator.traces ? NULL : instruction;
        if (instruction->flow == FLOW_PLAIN)
            builder_copy(builder, instruction);
    }
    far_operands_end(builder);
    builder->lookahead = NULL;
    if (work->is_traced && work->marks_call)
        tracing_mark_call(builder, work->last);
    if (work->is_traced && (!builder->bundles || builder->accesses == builder->bundles->access_count))
        tracing_end(builder);
}

/* One count serves all copies; a trip that leaves early takes the rest back. */
static void emit_unrolled_loop(struct block_work *work)
{
    struct block_builder *builder = &work->builder;
    unsigned copies = builder->block->copies, end_offset = builder->block->last_offset + work->last->length;
    uint8_t *early_exits[MAX_COPIES], *joins[MAX_COPIES];
    for (unsigned copy = 0; copy + 1 < copies; copy++) {
        emit_body(work, copy == 0);
        early_exits[copy] = emit_branch(builder->code, work->last->condition ^ 1, NULL);
        builder->state.ahead--;
        builder_move_to(builder, PLACE_FIXED, 0);
    }
    emit_body(work, false);
    emit_branch(builder->code, work->last->condition, zone_translation(builder->zone, builder->block));
    builder_move_to(builder, PLACE_FIXED, end_offset);
    for (unsigned copy = 0; copy + 1 < copies; copy++) {
        joins[copy] = emit_jump(builder->code, NULL);
        emit_aim(early_exits[copy], builder->code->at);
        builder->state.ahead = copies - copy;
        builder_mark(builder);
        builder_add(builder, &builder_counters(builder)->extra, NO_GPR, (int)(copies - 1 - copy), 1);
        if (builder->bundles)
            tracing_end_early(builder, builder->bundles->access_count / copies * (copy + 1));
    }
    for (unsigned copy = 0; copy + 1 < copies; copy++)
        emit_aim(joins[copy], builder->code->at);
}

/* False if control never goes on to the instruction after the block. */
static bool emit_block(struct block_work *work)
{
    struct block_builder *builder = &work->builder;
    const struct block_plan *plan = work->plan;
    const struct register_step *step = step_for(builder->zone, plan);
    if (step) {
        measured_loop_emit(builder, plan, step);
        return true;
    }
    if (builder->block->copies > 1) {
        emit_unrolled_loop(work);
        return true;
    }
    if (work->last->flow == FLOW_SYSCALL)
        branches_screen_syscall(builder);
    emit_body(work, plan->is_counted);
    return work->last->flow == FLOW_PLAIN || branches_emit(builder, work->last);
}

static bool translate_block(struct zone *zone, const struct block_plan *plan, struct block_builder *builder)
{
    struct blocks *blocks = &zone->translator.blocks;
    struct block_work work = {.builder =
                                  builder_begin(zone, plan->instructions[0].pc, PLACE_FIXED, zone->borrowed),
                              .plan = plan,
                              .last = &plan->instructions[plan->count - 1],
                              .counter_position = block_plan_counter_position(plan)};
    struct code_block *block = work.builder.block;
    work.builder.lookahead_end = work.last + 1;
    work.marks_call = block_plan_describe(plan, blocks, block);
    work.is_traced = zone->translator.traces && plan->is_counted && (plan->has_accesses || work.marks_call);
    block->copies = copies_for(plan, work.is_traced);
    struct bundles bundles;
    if (work.is_traced && bundles_find(&bundles, plan, block->copies))
        tracing_use_bundles(&work.builder, &bundles, plan);
    blocks_publish(blocks, block);
    bool goes_on = emit_block(&work);
    *builder = work.builder;
    builder->bundles = NULL;
    return goes_on;
}

/* translator_leave() returns natively, by a jump: the processor saw no call, and would mispredict a return.
 */
static void translate_leave(struct zone *zone)
{
    struct block_builder builder =
        builder_begin(zone, (uintptr_t)translator_leave, PLACE_FIXED, zone->borrowed);
    blocks_publish(&zone->translator.blocks, builder.block);
    borrow_give_back(&builder, ALL_GPRS);
    emit_load(builder.code, RAX, based(RSP, 0));
    emit_store(builder.code, slot(&zone->pc), RAX);
    emit_lea(builder.code, RSP, based(RSP, sizeof(uintptr_t)));
    builder_move_to(&builder, PLACE_PC, 0);
    emit_store8_constant(builder.code, slot(&zone->translator.running), false);
    emit_jump_to_gpr(builder.code, RAX);
}

bool translate_is_possible(uintptr_t pc)
{
    const struct module *module = block_plan_module(pc);
    if (!module || sequences_hold(module, pc))
        return false;
    struct x86_instruction first;
    instruction_decode(&first, pc, module->text_high - pc);
    return first.flow != FLOW_UNKNOWN;
}

/* A window may begin anywhere in a straight run of many blocks. Unless its first block ends where an earlier
 * one begins, the whole run is translated again. */
static void join_known_code(const struct zone *zone, struct block_plan *plan)
{
    if (!plan->count || plan->instructions[plan->count - 1].flow != FLOW_PLAIN)
        return;
    for (unsigned count = plan->count - 1; count > 0; count--) {
        if (blocks_find(&zone->translator.blocks, plan->instructions[count].pc)) {
            block_plan_read(plan, plan->module, plan->instructions[0].pc, count, zone->translator.traces);
            return;
        }
    }
}

/* Saves a visit to the dispatcher for each branch to a later block of the chain. */
static void link_new_exits(struct zone *zone, uint32_t first)
{
    for (const struct exit *exit = zone->exits + first; exit < zone->exits + zone->exit_count; exit++) {
        const struct code_block *block = exit->distance_at && !zone_watches(exit->target)
                                             ? blocks_find(&zone->translator.blocks, exit->target)
                                             : NULL;
        if (block)
            emit_aim(zone->code_start + exit->distance_at, zone_translation(zone, block));
    }
}

static bool write_chain(struct zone *zone, uintptr_t pc, bool is_loop_head)
{
    if (pc == (uintptr_t)translator_leave) {
        translate_leave(zone);
        return true;
    }
    const struct module *module = block_plan_module(pc);
    struct block_plan plan;
    struct block_builder builder = {0};
    for (int blocks = 0;; blocks++) {
        int most_blocks = is_loop_head ? LOOP_CHAIN_BLOCKS : CHAIN_BLOCKS;
        if (!module || blocks >= most_blocks || !zone_has_room(zone))
            break;
        bool is_known = blocks && blocks_find(&zone->translator.blocks, pc);
        if (is_known && !is_loop_head)
            break;
        block_plan_read(&plan, module, pc, BLOCK_MAX_INSTRUCTIONS, zone->translator.traces);
        /* Strides are told best if all of an unrolled loop's copies are traced together. */
        if (!zone->translator.traces || blocks == most_blocks - 1)
            join_known_code(zone, &plan);
        if (!plan.count || (is_known && is_own_loop(&plan)))
            break;
        /* The padding belongs to whatever came before, which by now stands at `pc`. */
        if (is_own_loop(&plan) ? !step_for(zone, &plan) : is_loop_head && !blocks)
            emit_nops(&zone->code, -(uintptr_t)zone->code.at % LOOP_ALIGNMENT);
        if (!translate_block(zone, &plan, &builder))
            return true;
        const struct x86_instruction *last = &plan.instructions[plan.count - 1];
        is_loop_head &= last->flow != FLOW_BRANCH || last->target > last->pc;
        pc = last->pc + last->length;
    }
    if (builder.block)
        builder_link(&builder, emit_jump(builder.code, NULL), pc);
    return builder.block;
}

bool translate_chain(struct zone *zone, uintptr_t pc, bool is_loop_head)
{
    uint32_t first_exit = zone->exit_count;
    bool is_written = write_chain(zone, pc, is_loop_head);
    link_new_exits(zone, first_exit);
    return is_written;
}
