#include "libcollect/heap/small_blocks.h"

#include "libcollect/paths/paths.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

/* The mean gap between samples grows with the allocations so far, so a billion take only 3,000 samples. */
#define LEAST_GAP 64
#define ALLOCATIONS_PER_GAP 256

/* Few, since each one that is in use sends some calls of free() the slow way. */
#define BLOCK_SLOTS 2048
#define SLOT_IS_BUSY 1

__thread int64_t small_blocks_countdown;
static __thread uint64_t allocated, last_gap;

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

/* Gaps are drawn by chance, or they could keep step with a loop that allocates in several places. */
static uint64_t draw_gap(void)
{
    uint64_t mean = allocated / ALLOCATIONS_PER_GAP > LEAST_GAP ? allocated / ALLOCATIONS_PER_GAP : LEAST_GAP;
    return 1 + id_mix(allocated, 0) % (2 * mean - 1);
}

void small_blocks_add(const void *start, size_t bytes)
{
    uint64_t stands_for = last_gap;
    allocated += last_gap;
    last_gap = draw_gap();
    small_blocks_countdown = (int64_t)last_gap - 1;
    struct thread *thread = thread_self();
    if (!stands_for || !thread || thread->busy || thread->activity != ACTIVITY_WORK)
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

void small_blocks_touch(struct thread *thread, uint64_t code, uintptr_t address)
{
    for (uintptr_t back = 0; back <= NAMED_BYTES; back += NAMED_BYTES) {
        const struct sampled_block *slot = slot_of(address - back);
        uintptr_t start = slot->start;
        if (start > SLOT_IS_BUSY && address - start < slot->bytes) {
            ROW(thread, small_touches, .code = code, .path = slot->path)->blocks += slot->stands_for;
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
            ROW(thread, small_touches, .code = code, .path = slot->path)->blocks += slot->stands_for;
    }
}
