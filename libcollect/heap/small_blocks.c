#include "libcollect/heap/small_blocks.h"

#include "libcollect/paths/paths.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

/* The mean gap between samples grows with the allocations so far, so a billion take only 1,700 samples.
 * Each may add a call path to the profile. */
#define LEAST_GAP 64
#define ALLOCATIONS_PER_GAP 128

/* Few, since each one that is in use sends some calls of free() the slow way. */
#define BLOCK_SLOTS 2048
#define SLOT_IS_BUSY 1

__thread int64_t small_blocks_countdown;

static struct sampled_block {
    _Atomic uintptr_t start; /* 0 in a free slot */
    uint64_t path;
    uint32_t bytes, stands_for;
} slots[BLOCK_SLOTS];

/* By a hash of the path: what its sampled blocks stood for that are free again. */
#define PATH_CELLS 1024
static _Atomic uint64_t freed_bytes[PATH_CELLS];

/* A block that holds an address starts in the same stretch of NAMED_BYTES, or in the one before. */
static struct sampled_block *slot_of(uintptr_t start)
{
    return &slots[id_mix(start / NAMED_BYTES, 0) % BLOCK_SLOTS];
}

static _Atomic uint64_t *freed_by(uint64_t path)
{
    return &freed_bytes[(path >> 1) % PATH_CELLS];
}

/* How much of `bytes` the path has given back before. Threads that race here only blur an estimate. */
static uint64_t take_freed(uint64_t path, uint64_t bytes)
{
    uint64_t freed = atomic_exchange(freed_by(path), 0), taken = freed < bytes ? freed : bytes;
    *freed_by(path) += freed - taken;
    return taken;
}

/* In the place of any block that has the slot. */
static void remember(uintptr_t start, size_t bytes, uint64_t path, uint64_t stands_for)
{
    struct sampled_block *slot = slot_of(start);
    uintptr_t earlier = atomic_exchange(&slot->start, SLOT_IS_BUSY);
    if (earlier == SLOT_IS_BUSY)
        return;
    if (earlier)
        --*objects_filter_cell(earlier);
    slot->path = path;
    slot->bytes = (uint32_t)bytes;
    slot->stands_for = (uint32_t)stands_for;
    ++*objects_filter_cell(start);
    slot->start = start;
}

/* Gaps are drawn by chance, or they could keep step with a loop that allocates in several places, or with
 * threads that all do the same. Returns the countdown. */
static int64_t begin_gap(struct thread *thread)
{
    uint64_t allocated = thread->small_blocks.allocated += thread->small_blocks.gap;
    uint64_t mean = allocated / ALLOCATIONS_PER_GAP > LEAST_GAP ? allocated / ALLOCATIONS_PER_GAP : LEAST_GAP;
    thread->small_blocks.gap = 1 + id_mix(allocated, thread->number) % (2 * mean - 1);
    return (int64_t)thread->small_blocks.gap - 1;
}

void small_blocks_add(const void *start, size_t bytes)
{
    struct thread *thread = thread_current;
    uint64_t stands_for = thread ? thread->small_blocks.gap : 0;
    small_blocks_countdown = thread ? begin_gap(thread) : INT64_MAX;
    if (!thread || !*process_active || thread->busy || thread->activity != ACTIVITY_WORK)
        return;
    thread_hold(thread);
    uint64_t path = paths_here(thread);
    if (recording_now()) {
        struct allocations_row *row = ROW(thread, allocations, .path = path, .is_small = true);
        row->samples++;
        row->allocations += stands_for;
        row->bytes += stands_for * bytes;
        row->repeated_bytes += take_freed(path, stands_for * bytes);
    }
    if (path)
        remember((uintptr_t)start, bytes, path, stands_for);
    thread_release(thread);
}

void small_blocks_remove(const void *start)
{
    uintptr_t expected = (uintptr_t)start;
    struct sampled_block *slot = slot_of(expected);
    if (expected <= SLOT_IS_BUSY || slot->start != expected)
        return;
    uint64_t path = slot->path, bytes = (uint64_t)slot->bytes * slot->stands_for;
    if (!atomic_compare_exchange_strong(&slot->start, &expected, 0))
        return;
    --*objects_filter_cell((uintptr_t)start);
    *freed_by(path) += bytes;
}

/* A full table only costs names, and is not worth a caveat in the report. */
static void book_touch(struct thread *thread, uint64_t code, const struct sampled_block *slot)
{
    bool has_room = thread->tables[TABLE_small_touches].rows < table_schemas[TABLE_small_touches].max_rows;
    struct small_touches_row *row = (has_room ? rows_find : rows_find_known)(
        thread, TABLE_small_touches, &(struct small_touches_key){.code = code, .path = slot->path});
    if (row)
        row->blocks += slot->stands_for;
}

void small_blocks_touch(struct thread *thread, uint64_t code, uintptr_t address)
{
    for (uintptr_t back = 0; back <= NAMED_BYTES; back += NAMED_BYTES) {
        const struct sampled_block *slot = slot_of(address - back);
        uintptr_t start = slot->start;
        if (start > SLOT_IS_BUSY && address - start < slot->bytes) {
            book_touch(thread, code, slot);
            return;
        }
    }
}

void small_blocks_touch_run(struct thread *thread, uint64_t code, uintptr_t last, int64_t stride,
                            uint64_t steps)
{
    uint64_t step_bytes = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
    if (steps < BLOCK_SLOTS || !step_bytes)
        return;
    uintptr_t high = stride < 0 ? last + steps * step_bytes : last;
    for (const struct sampled_block *slot = slots; slot < slots + BLOCK_SLOTS; slot++) {
        uintptr_t start = slot->start;
        if (start > SLOT_IS_BUSY && high - start <= steps * step_bytes &&
            (high - start) % step_bytes < slot->bytes)
            book_touch(thread, code, slot);
    }
}

/* Short threads share one sequence of gaps. Each would else sample densely, and lose what follows its last
 * sample. */
static void resume_countdown(struct thread *thread)
{
    small_blocks_countdown = thread->small_blocks.gap ? thread->small_blocks.countdown : begin_gap(thread);
}

static void save_countdown(struct thread *thread)
{
    thread->small_blocks.countdown = small_blocks_countdown;
}

static const struct collector_part small_blocks_part = {.start_thread = resume_countdown,
                                                        .end_thread = save_countdown};
REGISTER(collector_parts, small_blocks_part);
