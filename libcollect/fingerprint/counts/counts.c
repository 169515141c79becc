#include "libcollect/fingerprint/counts/counts.h"

#include "libcollect/state/modules.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"

/* Start-up code must not take the rows that hot loops will need. From a third or half full on, a new row
 * costs more and more executions, up to 2^COLD_BITS; the rest go to the row with no code, so totals stay
 * exact. */
#define COLD_BITS 22

/* The table is called full once that row has more executions than start-up code would give it. */
#define NEGLIGIBLE_EXECUTIONS (1 << 24)

static bool is_too_cold(const struct thread *thread, enum table_id table, int64_t executions)
{
    size_t most = table_schemas[table].max_rows, cheap = table == TABLE_calls ? most / 2 : most / 3,
           rows = thread->tables[table].rows;
    return rows > cheap && executions >> (rows - cheap) * COLD_BITS / (most - cheap) == 0;
}

static void add(uint64_t *cell, int64_t amount)
{
    *cell = amount < 0 && *cell < (uint64_t)-amount ? 0 : *cell + amount;
}

/* `guess` is for one run that was counted. */
static int64_t scaled(int64_t count, const struct guess *guess)
{
    return count + (int64_t)((double)count * guess->amount + 0.5);
}

static void *row_for(struct thread *thread, enum table_id table, const void *key, int64_t executions)
{
    static const struct calls_key no_code;
    if (!is_too_cold(thread, table, executions))
        return rows_find(thread, table, key);
    void *row = rows_find_known(thread, table, key);
    return row ? row : rows_find(thread, table, &no_code);
}

static struct instructions_row *row_of_tally(uint64_t code, struct instruction_tally *tally,
                                             int64_t executions, struct thread *thread)
{
    struct instructions_row *row = row_for(thread, TABLE_instructions, &code, executions);
    if (row->code) {
        row->traits = tally->traits;
        row->access_bytes = tally->access_bytes;
        row->precision = tally->precision;
        row->lanes = tally->lanes;
        tally->row = row;
    }
    return row;
}

static void book_tally(uint64_t code, struct instruction_tally *tally, int64_t passes, int64_t repeats,
                       int unrun_instructions, const struct guess *guess, const struct booking *booking)
{
    int64_t executions = scaled(passes, guess);
    struct instructions_row *row =
        tally->row ? tally->row : row_of_tally(code, tally, scaled(repeats, guess), booking->thread);
    add(&row->executions, executions);
    if (!row->code && row->executions > NEGLIGIBLE_EXECUTIONS)
        rows_other(booking->thread, TABLE_instructions);
    add(&row->instructions, executions * tally->instructions - unrun_instructions);
    add(&row->accesses, scaled(repeats, guess) * tally->accesses);
    add(&row->flops, executions * tally->flops);
    if (booking->trace_weight || settings.mode != MODE_SAMPLE)
        add(&booking->thread->exact_flops, executions * tally->flops);
    add(booking->trace_weight ? &row->traced : &row->counted, passes);
    if (guess->amount > 0) {
        estimates_add_scatter(&row->scatter, (double)passes * guess->scatter);
        add(&row->doubt, (int64_t)((double)passes * guess->doubt + 0.5));
    }
    if (!booking->trace_weight)
        return;
    add(&row->traced_accesses, repeats * tally->accesses);
    int64_t weighted =
        (tally->traits & TRAIT_PREFETCH ? passes : repeats * tally->accesses) * booking->trace_weight;
    add(&row->weighted, weighted);
    if (settings.mode != MODE_SAMPLE)
        return;
    uint64_t square = (uint64_t)((double)weighted * (double)weighted / WEIGHTED_SQUARE_UNIT);
    row->weighted_squares += square;
    if (booking->skims) {
        add(&row->skimmed, weighted);
        row->skimmed_squares += square;
    }
}

void counts_add_call(uint64_t site, uint64_t callee, int64_t calls, struct thread *thread)
{
    struct calls_row *row = row_for(thread, TABLE_calls, &(struct calls_key){site, callee}, calls);
    add(&row->calls, calls);
    if (!row->site && row->calls > NEGLIGIBLE_EXECUTIONS)
        rows_other(thread, TABLE_calls);
}

/* The loader fills the slot during the first call, so it can be read only afterwards. */
static void follow_link(struct code_block *block)
{
    if (!modules_try_pin())
        return;
    const struct module *module = modules_find_known(block->link_slot);
    uintptr_t callee = module && module->id == block->code >> 32 ? *(const uintptr_t *)block->link_slot : 0;
    modules_unpin();
    uint64_t code = callee ? modules_code(callee) : 0;
    if (code)
        block->callee = code;
    block->link_slot = 0;
}

/* What ran outside the windows for each of the block's repeats in them. */
static struct guess take_guess(struct blocks *blocks, const struct code_block *block, int64_t repeats,
                               struct extension extension)
{
    if (!blocks->estimates)
        return (struct guess){0};
    struct guess all = estimates_take_guess(&blocks->estimates[block - blocks->list].repeats, extension);
    double share = repeats > 0 ? 1 / (double)repeats : 0;
    return (struct guess){share * all.amount, share * all.scatter, share * all.doubt};
}

void counts_book_partial(struct blocks *blocks, struct code_block *block, struct cut cut,
                         const struct booking *booking)
{
    struct counters now = blocks->counters[block - blocks->list];
    struct runs runs = block_runs(block, block->booked, now);
    struct guess guess = take_guess(blocks, block, runs.repeats, booking->extension);
    int64_t complete = runs.passes - cut.ahead;
    block->booked = now;

    int unrun = -(int)cut.instructions;
    for (struct instruction_tally *tally = blocks->tallies + block->first_tally,
                                  *end = tally + block->tallies;
         tally < end; tally++) {
        int64_t passes = complete + (tally->offset < cut.offset);
        int64_t repeats = runs.repeats > runs.passes ? runs.repeats : passes;
        unrun += tally->instructions;
        if (passes || repeats)
            book_tally(block->code + tally->offset, tally, passes, repeats,
                       tally->offset < cut.offset && unrun > 0 ? unrun : 0, &guess, booking);
    }
    int64_t calls = complete + (block->last_offset < cut.offset);
    if (block->link_slot && calls > 0)
        follow_link(block);
    if (block->callee && calls)
        counts_add_call(block->code + block->last_offset, block->callee, scaled(calls, &guess),
                        booking->thread);
}

int64_t counts_unbooked_flops(const struct blocks *blocks)
{
    int64_t flops = 0;
    for (uint32_t i = 0; i < blocks->count; i++) {
        const struct code_block *block = &blocks->list[i];
        if (block->flops)
            flops += block_runs(block, block->booked, blocks->counters[i]).passes * block->flops;
    }
    return flops;
}

static bool is_unworthy(const struct blocks *blocks, const struct code_block *block,
                        const struct thread *thread)
{
    uint64_t entries = blocks->counters[block - blocks->list].entries - block->booked.entries;
    return block->tallies && !blocks->tallies[block->first_tally].row && !block->element_bytes &&
           is_too_cold(thread, TABLE_instructions, (int64_t)entries * block->copies);
}

void counts_book(struct blocks *blocks, const struct booking *booking)
{
    for (uint32_t i = 0; i < blocks->count; i++) {
        struct code_block *block = &blocks->list[i];
        bool has_run = !counters_are_equal(blocks->counters[i], block->booked);
        block->stretches[booking->skims] += has_run && block->stretches[booking->skims] < UINT8_MAX;
        if (has_run && !(booking->may_wait && is_unworthy(blocks, block, booking->thread)))
            counts_book_partial(blocks, block, (struct cut){0}, booking);
    }
}
