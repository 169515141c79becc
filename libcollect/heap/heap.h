/* What the wrappers of allocators call. A large allocation is named by its call path. Small ones, and large
 * ones that come too fast or are too many, are sampled. Everything here preserves errno. */
#pragma once

#include "libcollect/heap/block_sampling.h"
#include "libcollect/heap/inventory.h"

/* NAMED_BYTES, or SIZE_MAX where the books are not kept. */
extern size_t heap_large_bytes;

/* What the thread may allocate in small blocks of each class before it samples the next. */
extern __thread int64_t heap_countdowns[SMALL_CLASSES];
extern __thread uint64_t heap_large_calls;

static inline size_t heap_small_class(size_t bytes)
{
    return bytes / 16 % SMALL_CLASSES;
}

static inline bool heap_sample_is_due(size_t bytes)
{
    return heap_countdowns[heap_small_class(bytes)] < 0 && heap_large_bytes != SIZE_MAX;
}

/* Once for each allocation, before or after it. False if there is nothing more to do for this one. */
static inline bool heap_count(size_t bytes)
{
    if (bytes >= heap_large_bytes)
        return true;
    int64_t *countdown = &heap_countdowns[heap_small_class(bytes)];
    *countdown = (int64_t)((uint64_t)*countdown - bytes - BLOCK_SURCHARGE_BYTES);
    return heap_sample_is_due(bytes);
}

/* Changes when the thread's wrappers see an allocation of this size, or any large one. */
static inline uint64_t heap_seen_mark(size_t bytes)
{
    return (uint64_t)heap_countdowns[heap_small_class(bytes)] - heap_large_calls;
}

void heap_add_large(const void *start, size_t bytes, enum holder holder, const void *caller);
void heap_add_small(const void *start, size_t bytes);

/* After one that has been counted. Returns `memory`, which may be NULL. */
static inline __attribute__((always_inline)) void *heap_add(void *memory, size_t bytes)
{
    if (memory && bytes >= heap_large_bytes)
        heap_add_large(memory, bytes, HOLDER_ALLOCATION, __builtin_return_address(0));
    else if (memory && heap_sample_is_due(bytes))
        heap_add_small(memory, bytes);
    return memory;
}

/* Before a block is given back. */
static inline void heap_remove(const void *memory)
{
    if (__builtin_expect(live_blocks_may_start_at(memory), 0))
        inventory_remove(memory);
}

/* In the place of heap_add() and inventory_end_move(), for a block that inventory_begin_move() has given. */
void heap_end_move(struct live_block *block, const void *start, size_t bytes);

struct heap_resize {
    const void *start;
    struct live_block *block;     /* NULL if the change is too slight to book */
    uint64_t unbooked_from_bytes; /* the size in the books, in that case */
};
struct heap_resize heap_begin_known_resize(const void *start, size_t bytes);

/* Around realloc(). If the first gives no `start`, the call counts as a new allocation, without the second.
 */
static inline struct heap_resize heap_begin_resize(const void *start, size_t bytes)
{
    return live_blocks_may_start_at(start) ? heap_begin_known_resize(start, bytes) : (struct heap_resize){0};
}
void heap_end_resize(struct heap_resize resize, const void *start, size_t bytes);

/* Small blocks then cost no header. */
void heap_note_other_allocator(void);
