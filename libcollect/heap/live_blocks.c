#include "libcollect/heap/live_blocks.h"

#include "libcollect/base/memory.h"

#include <string.h>

/* Longer chains do not occur, but a reader without the lock may be led in a circle. */
#define LONGEST_CHAIN 64

/* Aligned, so that a forked child can give it back without touching it. */
_Alignas(SMALLEST_PAGE_BYTES) _Atomic uint16_t live_blocks_firsts[1 << BLOCK_HASH_BITS];
struct block_totals live_blocks_totals;

/* Links are numbers, and 0 is none. A shelf is mapped when it is first needed. */
#define SHELF_BLOCKS 2048
static struct live_block *_Atomic shelves[(UINT16_MAX + 1) / SHELF_BLOCKS];
static uint16_t used_blocks, first_free;

/* The numbers of the mappings, in the order of their starts. */
static uint16_t *mappings;
static size_t mapping_count;

static struct live_block *block_at(unsigned number)
{
    return &shelves[number / SHELF_BLOCKS][number % SHELF_BLOCKS];
}

static bool make_room_for(unsigned number)
{
    if (number <= UINT16_MAX && !shelves[number / SHELF_BLOCKS])
        shelves[number / SHELF_BLOCKS] = memory_map_spare(SHELF_BLOCKS * sizeof(struct live_block), NULL);
    return number <= UINT16_MAX && shelves[number / SHELF_BLOCKS];
}

bool live_blocks_start(void)
{
    return make_room_for(0);
}

void live_blocks_forget_all(void)
{
    if (used_blocks)
        memory_clear(live_blocks_firsts, sizeof live_blocks_firsts);
    for (unsigned first = 0; used_blocks && first <= used_blocks; first += SHELF_BLOCKS)
        memory_clear(block_at(first), SHELF_BLOCKS * sizeof(struct live_block));
    mapping_count = used_blocks = first_free = 0;
    live_blocks_totals = (struct block_totals){0};
}

struct live_block *live_blocks_find(uintptr_t start)
{
    uint16_t number = *live_blocks_first(start);
    for (int step = 0; number && step < LONGEST_CHAIN; step++) {
        struct live_block *block = block_at(number);
        if (__atomic_load_n(&block->start, __ATOMIC_RELAXED) == start)
            return block;
        number = __atomic_load_n(&block->next, __ATOMIC_ACQUIRE);
    }
    return NULL;
}

static size_t count_mappings_below(uintptr_t address)
{
    size_t first = 0, end = mapping_count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (block_at(mappings[middle])->start < address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

struct live_block *live_blocks_find_mapping(uintptr_t low, uintptr_t high)
{
    size_t count = count_mappings_below(high);
    struct live_block *block = count ? block_at(mappings[count - 1]) : NULL;
    return block && block->start + block->bytes > low ? block : NULL;
}

static void link_by_start(struct live_block *block)
{
    if (block->is_moving)
        return;
    block->next = *live_blocks_first(block->start);
    *live_blocks_first(block->start) = block->number;
    if (block->is_mapping) {
        size_t index = count_mappings_below(block->start);
        memmove(mappings + index + 1, mappings + index, (mapping_count++ - index) * sizeof *mappings);
        mappings[index] = block->number;
    }
}

static void unlink_by_start(const struct live_block *block)
{
    if (block->is_moving)
        return;
    if (block->is_mapping) {
        size_t index = count_mappings_below(block->start);
        while (mappings[index] != block->number)
            index++;
        memmove(mappings + index, mappings + index + 1, (--mapping_count - index) * sizeof *mappings);
    }
    struct live_block *before = block_at(*live_blocks_first(block->start));
    if (before == block) {
        *live_blocks_first(block->start) = block->next;
        return;
    }
    while (before->next && before->next != block->number)
        before = block_at(before->next);
    before->next = block->next;
}

static struct amounts amounts_of(const struct live_block *block)
{
    if (block->is_pending)
        return (struct amounts){0};
    return (struct amounts){{[AMOUNT_ASKED] = block->asked_bytes,
                             [AMOUNT_RESIDENT] = block->resident_bytes,
                             [AMOUNT_ESTIMATED] = block->is_sampled ? block->asked_bytes : 0,
                             [AMOUNT_SAMPLES] = block->is_sampled}};
}

static uint64_t unsure_bytes_of(const struct live_block *block)
{
    return block->is_unsure && !block->is_pending ? block->asked_bytes - block->resident_bytes : 0;
}

/* `before` or `after` is NULL for a block that comes or goes. */
static uint64_t book(const struct live_block *before, const struct live_block *after)
{
    struct block_totals *totals = &live_blocks_totals;
    totals->exact_blocks += (size_t)(after && !after->is_sampled) - (size_t)(before && !before->is_sampled);
    totals->unsure_bytes += (after ? unsure_bytes_of(after) : 0) - (before ? unsure_bytes_of(before) : 0);
    struct amounts none = {0}, earlier = before ? amounts_of(before) : none;
    if (before && (!after || before->account != after->account)) {
        accounts_change(before->account, earlier, none);
        earlier = none;
    }
    if (!after)
        return 0;
    if (after->bytes > after->account->object.bytes)
        after->account->object.bytes = after->bytes;
    return accounts_change(after->account, earlier, amounts_of(after));
}

struct live_block *live_blocks_add(const struct live_block *block, uint64_t *rise_bytes)
{
    if (block->is_mapping && !mappings)
        mappings = memory_map_spare(UINT16_MAX * sizeof *mappings, NULL);
    if ((block->is_mapping && !mappings) || (!first_free && !make_room_for(used_blocks + 1U)))
        return NULL;
    uint16_t number = first_free ? first_free : ++used_blocks;
    struct live_block *added = block_at(number);
    first_free = added->next;
    *added = *block;
    added->number = number;
    link_by_start(added);
    *rise_bytes = book(NULL, added);
    return added;
}

void live_blocks_remove(struct live_block *block)
{
    book(block, NULL);
    unlink_by_start(block);
    *block = (struct live_block){.number = block->number, .next = first_free};
    first_free = block->number;
}

uint64_t live_blocks_change(struct live_block *block, const struct live_block *changed)
{
    struct live_block before = *block;
    bool is_relinked = changed->start != block->start || changed->is_moving != block->is_moving;
    if (is_relinked)
        unlink_by_start(block);
    *block = *changed;
    block->next = before.next;
    if (is_relinked)
        link_by_start(block);
    return book(&before, block);
}

struct live_block *live_blocks_next(const struct live_block *block)
{
    unsigned number = block ? block->number : 0;
    return number < used_blocks ? block_at(number + 1) : NULL;
}
