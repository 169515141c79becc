#include "libcollect/heap/small_blocks.h"

#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#define BLOCK_SLOTS 2048
#define SLOT_IS_BUSY 1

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

void small_blocks_book(struct thread *thread, uint64_t path, size_t bytes, uint64_t blocks)
{
    if (!recording_now())
        return;
    struct allocations_row *row = ROW(thread, allocations, .path = path, .is_small = true);
    row->samples++;
    row->allocations += blocks;
    row->bytes += blocks * bytes;
    row->repeated_bytes += take_freed(path, blocks * bytes);
}

void small_blocks_add(uintptr_t start, size_t bytes, uint64_t path, uint64_t blocks)
{
    struct sampled_block *slot = slot_of(start);
    if (atomic_exchange(&slot->start, SLOT_IS_BUSY) == SLOT_IS_BUSY)
        return;
    slot->path = path;
    slot->bytes = (uint32_t)bytes;
    slot->stands_for = (uint32_t)blocks;
    slot->start = start;
}

void small_blocks_remove(uintptr_t start)
{
    struct sampled_block *slot = slot_of(start);
    if (slot->start != start)
        return;
    uint64_t path = slot->path, bytes = (uint64_t)slot->bytes * slot->stands_for;
    if (atomic_compare_exchange_strong(&slot->start, &start, 0))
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
