#include "libcollect/heap/survey.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/heap/resident_pages.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#include <sys/param.h>
#include <sys/resource.h>

/* A change counts from one part in this many, and from this size. */
#define STEP_PARTS 128
#define LEAST_STEP_BYTES (256U << 10)

/* Growth is followed in coarser steps. Ticks matter only if the process is killed, so theirs are coarser
 * still. */
#define LEAST_GROWTH_BYTES (1U << 20)
#define TICK_STEP_PARTS 32

/* A release of one part in this many may hide the peak, so its survey does not wait for the budget. */
#define LARGE_RELEASE_PARTS 32

/* An account's first blocks are all watched for fresh pages, and then one in so many. */
#define FIRST_WATCHED_BLOCKS 32
#define WATCH_SPACING 8

extern const char _edata[] __attribute__((visibility("hidden")));

/* Surveys take one part in `parts` of the time, beyond an allowance. */
struct survey_budget {
    uint64_t parts, allowance_ns, paid_ns;
};

/* Those that follow a step in the resident size are few, since the steps grow with it. */
static struct survey_budget growing = {50, 20000000, 0}, steady = {2000, 3000000, 0};

static struct memory_marks {
    uint64_t high_bytes, faulted_bytes;
} surveyed;

/* Until it is passed, the kernel's high mark is that of what the process was before exec(). */
static uint64_t inherited_high_bytes;
static uint64_t most_asked_bytes, checked_asked_bytes, unchecked_bytes, watch_draws;

static struct memory_marks read_marks(void)
{
    struct rusage usage = {0};
    KERNEL(getrusage, surveyed.high_bytes > inherited_high_bytes ? RUSAGE_THREAD : RUSAGE_SELF, &usage);
    return (struct memory_marks){(uint64_t)usage.ru_maxrss * 1024,
                                 (uint64_t)usage.ru_minflt * kernel_page_bytes()};
}

void survey_start(void)
{
    surveyed = (struct memory_marks){0};
    inherited_high_bytes = read_marks().high_bytes;
    growing.paid_ns = steady.paid_ns = most_asked_bytes = checked_asked_bytes = 0;
    resident_pages_start();
}

static uint64_t step_from(uint64_t bytes)
{
    return MAX(bytes / STEP_PARTS, LEAST_STEP_BYTES);
}

static bool has_grown(struct memory_marks now, unsigned parts)
{
    bool knows_high = now.high_bytes > inherited_high_bytes;
    uint64_t earlier_bytes = knows_high ? surveyed.high_bytes : surveyed.faulted_bytes;
    return (knows_high ? now.high_bytes : now.faulted_bytes) >
           earlier_bytes + MAX(earlier_bytes / parts, LEAST_GROWTH_BYTES);
}

static uint64_t scaled_up(const struct live_block *block, uint64_t bytes)
{
    return (uint64_t)((unsigned __int128)bytes * block->asked_bytes / block->bytes);
}

static void note_pages(struct live_block *block, uint64_t resident_bytes)
{
    uint64_t pages = MIN(resident_bytes / kernel_page_bytes(), UINT32_MAX);
    if (pages <= block->seen_pages)
        return;
    accounts_add_fresh(block->account, scaled_up(block, (pages - block->seen_pages) * kernel_page_bytes()) *
                                           block->watch_weight);
    block->seen_pages = (uint32_t)pages;
}

static bool is_measurable(const struct live_block *block)
{
    return block->bytes >= MEASURED_BYTES && block->account->holder != HOLDER_FILE_MAPPING &&
           block->account->holder != HOLDER_DATA_GLOBAL && !block->is_moving;
}

static void measure_block(struct live_block *block)
{
    uint64_t resident_bytes = resident_pages_bytes(block->start, block->bytes);
    note_pages(block, resident_bytes);
    struct live_block changed = *block;
    changed.resident_bytes = scaled_up(block, resident_bytes);
    changed.is_unsure = resident_bytes < block->bytes;
    changed.is_surveyed = true;
    live_blocks_change(block, &changed);
}

static void measure_blocks(bool takes_all)
{
    for (struct live_block *block = NULL; (block = live_blocks_next(block));)
        if (block->start && (block->is_unsure || takes_all) && is_measurable(block))
            measure_block(block);
}

static void measure_unasked(void)
{
    uint64_t stack_bytes = 0;
    FOR_EACH_THREAD (thread)
        stack_bytes += thread->alive ? resident_pages_of_stack(thread->stack_low, thread->stack_high) : 0;
    const struct segment *segment = rows_segment();
    accounts_set_unasked(
        stack_bytes,
        memory_sum(resident_pages_of_own) + resident_pages_of_own((uintptr_t)_edata, _end - _edata) +
            resident_pages_of_own((uintptr_t)segment, MIN(segment->used_bytes, segment->size_bytes)));
}

static void survey(struct survey_budget *budget, struct memory_marks marks)
{
    if (!resident_pages_can_answer())
        return;
    uint64_t began_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    measure_blocks(false);
    /* A block that was all in memory is not asked about again, unless pages must have left, as by madvise().
     */
    uint64_t resident_bytes = accounts_totals.now.of[AMOUNT_RESIDENT];
    if (resident_bytes > marks.high_bytes + step_from(marks.high_bytes))
        measure_blocks(true);
    measure_unasked();
    surveyed = marks;
    budget->paid_ns = MAX(budget->paid_ns, clock_ns()) +
                      (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns) * budget->parts;
}

static bool can_afford(const struct survey_budget *budget)
{
    return budget->paid_ns < clock_ns() + budget->allowance_ns * budget->parts;
}

static void survey_if_due(unsigned step_parts, bool is_urgent, bool may_tell_more)
{
    struct memory_marks marks = read_marks();
    /* The kernel's mark goes with a process that is killed. */
    if (marks.high_bytes > MAX(inherited_high_bytes, rows_segment()->peak_memory_bytes))
        rows_segment()->peak_memory_bytes = marks.high_bytes;
    if (has_grown(marks, step_parts) && (is_urgent || can_afford(&growing)))
        survey(&growing, marks);
    else if (may_tell_more && can_afford(&steady))
        survey(&steady, marks);
}

void survey_before_release(uint64_t bytes)
{
    const struct account_totals *totals = &accounts_totals;
    uint64_t possible_bytes = totals->now.of[AMOUNT_RESIDENT] + live_blocks_totals.unsure_bytes;
    uint64_t step_bytes = step_from(totals->peak_bytes);
    unchecked_bytes += bytes;
    bool is_first_of_fall = totals->now.of[AMOUNT_ASKED] > most_asked_bytes;
    most_asked_bytes = MAX(most_asked_bytes, totals->now.of[AMOUNT_ASKED]);
    if ((is_first_of_fall || unchecked_bytes >= totals->peak_bytes / STEP_PARTS) &&
        possible_bytes + step_bytes > totals->peak_bytes) {
        unchecked_bytes = 0;
        survey_if_due(STEP_PARTS, bytes >= totals->peak_bytes / LARGE_RELEASE_PARTS,
                      live_blocks_totals.unsure_bytes &&
                          possible_bytes > totals->peak_bytes + totals->peak_bytes / STEP_PARTS);
    }
    accounts_note_peak();
}

void survey_at_tick(void)
{
    survey_if_due(TICK_STEP_PARTS, false,
                  live_blocks_totals.unsure_bytes > step_from(accounts_totals.peak_bytes));
    accounts_note_peak();
}

void survey_after_add(struct live_block *block)
{
    uint64_t asked_bytes = accounts_totals.now.of[AMOUNT_ASKED];
    if (asked_bytes < checked_asked_bytes + MAX(checked_asked_bytes / STEP_PARTS, LEAST_GROWTH_BYTES))
        return;
    checked_asked_bytes = asked_bytes;
    /* A tick may have seen the kernel's mark rise before the block was in the books. */
    if (block->is_mapping && is_measurable(block) && resident_pages_can_answer() &&
        resident_pages_glance(block->start, block->bytes))
        measure_block(block);
    survey_if_due(TICK_STEP_PARTS, false, false);
}

void survey_at_end(void)
{
    resident_pages_stop_waiting();
    survey(&growing, read_marks());
    accounts_note_peak();
}

void survey_begin_watch(struct live_block *block, uint64_t rise_bytes)
{
    struct account *account = block->account;
    if (block->bytes < MEASURED_BYTES && rise_bytes)
        accounts_add_fresh(
            account, (uint64_t)((unsigned __int128)rise_bytes * block->resident_bytes / block->asked_bytes));
    if (!is_measurable(block))
        return;
    if (rise_bytes || account->watched_blocks < FIRST_WATCHED_BLOCKS)
        block->watch_weight = 1;
    else if (id_mix(++watch_draws, 0) % WATCH_SPACING == 0)
        block->watch_weight = WATCH_SPACING;
    account->watched_blocks += account->watched_blocks < FIRST_WATCHED_BLOCKS;
    account->row->samples += block->bytes > EXACT_RESIDENT_BYTES;
    if (block->watch_weight && !block->is_mapping && resident_pages_can_answer())
        block->seen_pages = (uint32_t)MIN(
            resident_pages_glance(block->start, block->bytes) / kernel_page_bytes(), UINT32_MAX);
}

void survey_end_watch(struct live_block *block)
{
    bool knows_better = block->is_surveyed && (!block->is_unsure || block->bytes > EXACT_GLANCE_BYTES);
    if (block->watch_weight && !knows_better && is_measurable(block) && resident_pages_can_answer())
        note_pages(block, resident_pages_glance(block->start, block->bytes));
}
