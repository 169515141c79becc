/* A bounded LRU stack of keys that tells each key's depth, and so answers for every capacity at once.
 *
 * Touches are appended to a log in which only each key's latest entry is live. A key's depth is the number
 * of live entries after its own, which a bitmap gives in a few population counts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECENCY_BLOCK_WORDS 8
#define RECENCY_BLOCK_BITS (64 * RECENCY_BLOCK_WORDS)

struct recency_entry {
    uint64_t key;
    uint32_t position; /* in the log */
    uint32_t next;     /* in its hash chain, or in the free list */
};

/* Entries are numbered from 1 to `capacity`; 0 is none. */
struct recency {
    uint32_t count, capacity;
    uint32_t now, oldest, log_length; /* no live position lies outside [oldest, now) */
    uint32_t hash_shift;
    uint32_t free, fresh; /* the free list, and the last entry that was ever used */
    struct recency_entry *entries;
    uint64_t *live;
    uint16_t *block_counts;
    uint16_t *log;
    uint16_t *chains;
};

/* `capacity` is a power of two from 128 to 16384. False without memory. */
/* `owner` is for memory_release(). */
bool recency_init(struct recency *stack, uint32_t capacity, const void *owner);
void recency_clear(struct recency *stack);

/* Adds a key that is absent to a stack that is not full. It has no place until recency_log() gives it one. */
uint32_t recency_insert(struct recency *stack, uint64_t key);
void recency_remove(struct recency *stack, uint32_t entry);

/* The entry at the bottom of a stack that is not empty. */
uint32_t recency_oldest(struct recency *stack);

/* Closes the gaps in the log. Afterwards log[0] to log[count - 1] are the entries, oldest first. */
void recency_compact(struct recency *stack);

#define RECENCY_ABSENT UINT32_MAX

/* Moves a key to the top, pushing the bottom one out if need be. Returns the depth that it had, or
 * RECENCY_ABSENT. */
uint32_t recency_touch(struct recency *stack, uint64_t key, uint32_t *entry);

static inline uint16_t *recency_chain(const struct recency *stack, uint64_t key)
{
    /* Not a plain multiplication: the keys were chosen by one, and would crowd together. */
    uint64_t hash = key * 0xd6e8feb86659fd93U;
    return &stack->chains[(hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9U >> stack->hash_shift];
}

static inline uint32_t recency_find(const struct recency *stack, uint64_t key)
{
    uint32_t entry = *recency_chain(stack, key);
    while (entry && stack->entries[entry].key != key)
        entry = stack->entries[entry].next;
    return entry;
}

/* The entry that has `below` others under it, after recency_oldest(). Only a hint: 0 if that is far to seek.
 */
static inline uint32_t recency_near_bottom(const struct recency *stack, unsigned below)
{
    for (uint32_t word = stack->oldest / 64, end = word + 2; word < end; word++)
        for (uint64_t bits = stack->live[word]; bits; bits &= bits - 1)
            if (below-- == 0)
                return stack->log[word * 64 + __builtin_ctzll(bits)];
    return 0;
}

/* The number of other keys that were touched since this one. */
static inline uint32_t recency_depth(const struct recency *stack, uint32_t entry)
{
    uint32_t position = stack->entries[entry].position;
    uint32_t word = position / 64, last_word = (stack->now - 1) / 64;
    uint32_t depth = __builtin_popcountll(stack->live[word] >> (position % 64)) - 1;
    if (last_word - word < 2) /* the bitmap has a word to spare, and is clear past `now` */
        return depth + __builtin_popcountll(stack->live[word + 1]);
    for (word++; word % RECENCY_BLOCK_WORDS; word++)
        depth += __builtin_popcountll(stack->live[word]);
    for (uint32_t block = word / RECENCY_BLOCK_WORDS; block <= last_word / RECENCY_BLOCK_WORDS; block++)
        depth += stack->block_counts[block];
    return depth;
}

/* Takes an entry's place away. It can still be found, but counts in no depth and cannot be removed. */
static inline void recency_unlog(struct recency *stack, uint32_t entry)
{
    uint32_t position = stack->entries[entry].position;
    stack->live[position / 64] &= ~(UINT64_C(1) << (position % 64));
    stack->block_counts[position / RECENCY_BLOCK_BITS]--;
}

/* Puts an entry without a place on top. */
static inline void recency_log(struct recency *stack, uint32_t entry)
{
    if (__builtin_expect(stack->now == stack->log_length, 0))
        recency_compact(stack);
    uint32_t position = stack->now++;
    stack->entries[entry].position = position;
    stack->log[position] = (uint16_t)entry;
    stack->live[position / 64] |= UINT64_C(1) << (position % 64);
    stack->block_counts[position / RECENCY_BLOCK_BITS]++;
}
