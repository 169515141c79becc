/* From a signal's context in translated code to the native state that it stands for, and back. */
#include "libcollect/arch/x86_64/translator/measured_loop.h"
#include "libcollect/fingerprint/windows/callbacks.h"

#define TRAP_FLAG 0x100

static const int context_index[GPR_COUNT] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                             REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                             REG_R12, REG_R13, REG_R14, REG_R15};

bool translator_holds(const struct translator *translator, const ucontext_t *context)
{
    const struct zone *zone = (const struct zone *)translator;
    const uint8_t *at = (const uint8_t *)context->uc_mcontext.gregs[REG_RIP];
    return at >= zone->code_start && at < zone->code_end;
}

static struct code_block *block_at(const struct zone *zone, uint32_t offset)
{
    const struct blocks *blocks = &zone->translator.blocks;
    uint32_t low = 0, high = blocks->count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(blocks->list[middle].start <= offset ? &low : &high) = middle;
    }
    return &blocks->list[low];
}

static struct point point_at(const struct zone *zone, const struct code_block *block, uint32_t offset)
{
    const struct blocks *blocks = &zone->translator.blocks;
    uint32_t end = block + 1 < blocks->list + blocks->count ? block[1].first_point : zone->point_count;
    uint32_t index = block->first_point;
    while (index + 1 < end && zone->points[index + 1].code_offset <= offset)
        index++;
    struct point point = zone->points[index];
    if (point.place == PLACE_ALONG)
        point.native_offset += offset - point.code_offset;
    return point;
}

static uintptr_t native_pc(const struct zone *zone, const struct code_block *block, struct point point)
{
    switch (point.place) {
    case PLACE_TARGET:
        return block->target;
    case PLACE_EXIT:
        return zone->exit >= FIRST_EXIT ? zone->exits[zone->exit].target : zone->pc;
    case PLACE_PC:
    case PLACE_KEY:
        return zone->pc;
    default:
        return block->pc + point.native_offset;
    }
}

static unsigned instructions_before(const struct code_block *block, unsigned offset)
{
    unsigned count = 0;
    for (unsigned at = 0; at < offset && at <= block->last_offset; count++) {
        struct x86_instruction instruction;
        instruction_decode(&instruction, block->pc + at, ZYDIS_MAX_INSTRUCTION_LENGTH);
        at += instruction.length ? instruction.length : offset;
    }
    return count;
}

struct interruption {
    struct zone *zone;
    struct code_block *block;
    struct point point;
    uintptr_t rax;
};

static void correct_counts(void *data)
{
    const struct interruption *at = data;
    unsigned offset = at->point.native_offset;
    if (at->block->tallies)
        callbacks_cut_block(&at->zone->translator, at->block,
                            (struct cut){offset, instructions_before(at->block, offset), at->point.ahead});
    if (at->point.place == PLACE_KEY)
        zone_count_call(at->zone, at->rax);
    else if (at->point.place == PLACE_EXIT && at->zone->exit == EXIT_LOOKUP)
        zone_count_call(at->zone, at->zone->key);
}

/* Makes the counts agree with what has really run. */
static void settle_counts(struct zone *zone, struct code_block *block, struct point point,
                          const greg_t *registers)
{
    struct translator *translator = &zone->translator;
    if (block->step.amount && point.ahead)
        measured_loop_settle(zone, block, registers[context_index[block->step.gpr]]);
    if (point.place == PLACE_REPEAT && block->code) {
        translator->blocks.counters[block - translator->blocks.list].extra -= registers[REG_RCX];
        if (translator->traces)
            trace_buffer_shorten_string(&translator->buffer,
                                        translator->blocks.tallies[block->first_tally].accesses,
                                        registers[REG_RCX]);
    }
    callbacks_correct(translator, correct_counts,
                      &(struct interruption){zone, block, point, registers[REG_RAX]});
}

void translator_interrupt(struct translator *translator, ucontext_t *context)
{
    struct zone *zone = (struct zone *)translator;
    greg_t *registers = context->uc_mcontext.gregs;
    const uint8_t *at = (const uint8_t *)registers[REG_RIP];
    struct code_block *block = at < zone->stubs ? block_at(zone, at - zone->code_start) : NULL;
    struct point point = {.spilled = zone->borrowed};
    if (block)
        point = point_at(zone, block, at - zone_translation(zone, block));
    if ((point.spilled & zone->borrowed) >> BORROWED_CURSOR & 1)
        translator->buffer.cursor = (uint64_t *)registers[context_index[BORROWED_CURSOR]];
    if (block)
        settle_counts(zone, block, point, registers);
    for (enum gpr gpr = RAX; gpr < GPR_COUNT; gpr++)
        if (point.spilled >> gpr & 1)
            registers[context_index[gpr]] = (greg_t)zone->spills[gpr];
    registers[REG_RIP] =
        (greg_t)(block ? native_pc(zone, block, point) : zone->exits[(at - zone->stubs) / STUB_BYTES].target);
    atomic_signal_fence(memory_order_seq_cst);
    translator->running = false;
}

void translator_resume(struct translator *translator, ucontext_t *context)
{
    struct zone *zone = (struct zone *)translator;
    greg_t *registers = context->uc_mcontext.gregs;
    /* A program that single-steps itself would see the gate. */
    if (registers[REG_EFL] & TRAP_FLAG) {
        callbacks_note_gap(translator);
        return;
    }
    translator->running = true;
    zone->pc = registers[REG_RIP];
    zone->exit = EXIT_RESUME;
    registers[REG_RIP] = (greg_t)zone->native_entry;
}
