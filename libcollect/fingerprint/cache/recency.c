#include "libcollect/fingerprint/cache/recency.h"

#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/selection.h"

#include <string.h>

/* A longer log is compacted less often, and a shorter one counted faster. */
#define LOG_PER_KEY 4
#define CHAINS_PER_KEY 4

static size_t live_bytes(const struct recency *stack)
{
    return (stack->log_length / 64 + 1) * sizeof *stack->live;
}

static size_t block_count_bytes(const struct recency *stack)
{
    return stack->log_length / RECENCY_BLOCK_BITS * sizeof *stack->block_counts;
}

static size_t chain_bytes(const struct recency *stack)
{
    return (size_t)stack->capacity * CHAINS_PER_KEY * sizeof *stack->chains;
}

bool recency_init(struct recency *stack, uint32_t capacity, const void *owner)
{
    *stack = (struct recency){
        .capacity = capacity,
        .log_length = capacity * LOG_PER_KEY,
        .hash_shift = 64 - __builtin_ctz(capacity * CHAINS_PER_KEY),
    };
    size_t entry_bytes = (capacity + 1) * sizeof *stack->entries;
    size_t log_bytes = stack->log_length * sizeof *stack->log;
    stack->entries = memory_map_spare(
        entry_bytes + live_bytes(stack) + block_count_bytes(stack) + log_bytes + chain_bytes(stack), owner);
    if (!stack->entries)
        return false;
    stack->live = (uint64_t *)(stack->entries + capacity + 1);
    stack->block_counts = (uint16_t *)((char *)stack->live + live_bytes(stack));
    stack->log = (uint16_t *)((char *)stack->block_counts + block_count_bytes(stack));
    stack->chains = stack->log + stack->log_length;
    return true;
}

void recency_clear(struct recency *stack)
{
    if (!stack->fresh)
        return;
    memset(stack->live, 0, live_bytes(stack));
    memset(stack->block_counts, 0, block_count_bytes(stack));
    memset(stack->chains, 0, chain_bytes(stack));
    stack->count = stack->now = stack->oldest = stack->free = stack->fresh = 0;
}

uint32_t recency_insert(struct recency *stack, uint64_t key)
{
    uint32_t entry = stack->free;
    if (entry)
        stack->free = stack->entries[entry].next;
    else
        entry = ++stack->fresh;
    uint16_t *chain = recency_chain(stack, key);
    stack->entries[entry].key = key;
    stack->entries[entry].next = *chain;
    *chain = (uint16_t)entry;
    stack->count++;
    return entry;
}

void recency_remove(struct recency *stack, uint32_t entry)
{
    struct recency_entry *entries = stack->entries;
    uint16_t *chain = recency_chain(stack, entries[entry].key);
    if (*chain == entry) {
        *chain = (uint16_t)entries[entry].next;
    } else {
        uint32_t before = *chain;
        while (entries[before].next != entry)
            before = entries[before].next;
        entries[before].next = entries[entry].next;
    }
    recency_unlog(stack, entry);
    entries[entry].next = stack->free;
    stack->free = entry;
    stack->count--;
}

uint32_t recency_oldest(struct recency *stack)
{
    uint32_t word = stack->oldest / 64;
    while (!stack->live[word])
        word++;
    stack->oldest = word * 64 + __builtin_ctzll(stack->live[word]);
    return stack->log[stack->oldest];
}

void recency_compact(struct recency *stack)
{
    uint32_t kept = 0;
    for (uint32_t word = stack->oldest / 64; word * 64 < stack->now; word++) {
        for (uint64_t bits = stack->live[word]; bits; bits &= bits - 1) {
            uint16_t entry = stack->log[word * 64 + __builtin_ctzll(bits)];
            stack->log[kept] = entry;
            stack->entries[entry].position = kept++;
        }
    }
    memset(stack->live, 0, live_bytes(stack));
    memset(stack->block_counts, 0, block_count_bytes(stack));
    memset(stack->live, 0xff, kept / 64 * sizeof *stack->live);
    stack->live[kept / 64] = (UINT64_C(1) << (kept % 64)) - 1;
    for (uint32_t block = 0; block < kept / RECENCY_BLOCK_BITS; block++)
        stack->block_counts[block] = RECENCY_BLOCK_BITS;
    stack->block_counts[kept / RECENCY_BLOCK_BITS] = kept % RECENCY_BLOCK_BITS;
    stack->oldest = 0;
    stack->now = kept;
}

FOR_EACH_CPU uint32_t recency_touch(struct recency *stack, uint64_t key, uint32_t *entry)
{
    *entry = recency_find(stack, key);
    if (*entry) {
        uint32_t depth = recency_depth(stack, *entry);
        recency_unlog(stack, *entry);
        recency_log(stack, *entry);
        return depth;
    }
    if (stack->count == stack->capacity)
        recency_remove(stack, recency_oldest(stack));
    *entry = recency_insert(stack, key);
    recency_log(stack, *entry);
    return RECENCY_ABSENT;
}
