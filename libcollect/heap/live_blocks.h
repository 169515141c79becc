/* The live blocks that spot knows of: the named ones, a sample of the others, and the globals. Each is booked
 * in an account. All under the inventory's lock, unless it says otherwise. */
#pragma once

#include "libcollect/heap/accounts.h"

/* A smaller block is taken to be all in memory. */
#define MEASURED_BYTES 16384

struct live_block {
    uintptr_t start; /* 0 in a free entry */
    uint64_t bytes;
    uint64_t asked_bytes, resident_bytes; /* of all the blocks that it stands for */
    struct account *account;
    uint32_t seen_pages; /* the most that were found in memory */
    uint16_t number;
    uint16_t next;        /* with the same hash, or free */
    uint8_t watch_weight; /* how many blocks its fresh pages stand for; 0 if they are not watched */
    bool is_mapping : 1, is_sampled : 1;
    bool is_pending : 1; /* it is not booked yet */
    bool is_unsure : 1;  /* more of it may have come into memory than resident_bytes */
    bool is_surveyed : 1;
    bool is_moving : 1; /* in realloc() or mremap(), so that its address means nothing */
};

/* There is room for 65,535, or for fewer under a limit on memory. */
bool live_blocks_start(void);
void live_blocks_forget_all(void);

/* The first block with each hash of its start, so that free() need look no further. Needs no lock. */
#define BLOCK_HASH_BITS 16
extern _Atomic uint16_t live_blocks_firsts[1 << BLOCK_HASH_BITS];

static inline _Atomic uint16_t *live_blocks_first(uintptr_t start)
{
    return &live_blocks_firsts[start * 0x9e3779b97f4a7c15U >> (64 - BLOCK_HASH_BITS)];
}

static inline bool live_blocks_may_start_at(const void *start)
{
    return atomic_load_explicit(live_blocks_first((uintptr_t)start), memory_order_relaxed) != 0;
}

/* NULL if there is none. Without the lock it does no harm, but is right only if nothing changed meanwhile. */
struct live_block *live_blocks_find(uintptr_t start);

/* A mapping that overlaps the range, or NULL. */
struct live_block *live_blocks_find_mapping(uintptr_t low, uintptr_t high);

/* Adds a copy, and books it. NULL if there is no room. `*rise_bytes` is as from accounts_change(). */
struct live_block *live_blocks_add(const struct live_block *block, uint64_t *rise_bytes);
void live_blocks_remove(struct live_block *block);

/* Makes `block` a copy of `changed`, in any member but is_mapping, its number and `next`. Returns as
 * accounts_change(). */
uint64_t live_blocks_change(struct live_block *block, const struct live_block *changed);

/* For walking all entries, free ones too: NULL after the last. */
struct live_block *live_blocks_next(const struct live_block *block);

struct block_totals {
    size_t exact_blocks;   /* those that are not sampled */
    uint64_t unsure_bytes; /* that may have come into memory unseen */
};
extern struct block_totals live_blocks_totals;
