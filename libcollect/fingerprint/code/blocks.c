#include "libcollect/fingerprint/code/blocks.h"

#include "libcollect/fingerprint/code/trace_buffer.h"

#include <string.h>
#include <sys/param.h>

struct runs block_runs(const struct code_block *block, struct counters before, struct counters after)
{
    int64_t entries = (int64_t)(after.entries - before.entries),
            extra = (int64_t)(after.extra - before.extra);
    if (block->element_bytes)
        return (struct runs){entries, MAX(extra * block->element_bytes / STRING_ACCESS_BYTES, entries)};
    int64_t passes = block->step.amount ? extra / block->step.amount : entries * block->copies - extra;
    return (struct runs){passes, passes};
}

static uint32_t *bucket_of(const struct blocks *blocks, uintptr_t pc)
{
    return &blocks->buckets[(pc * 0x9e3779b97f4a7c15U >> 40) & (blocks->bucket_count - 1)];
}

struct code_block *blocks_find(const struct blocks *blocks, uintptr_t pc)
{
    for (uint32_t number = *bucket_of(blocks, pc); number; number = blocks->list[number - 1].next_alike)
        if (blocks->list[number - 1].pc == pc)
            return &blocks->list[number - 1];
    return NULL;
}

void blocks_publish(struct blocks *blocks, struct code_block *block)
{
    if (blocks_find(blocks, block->pc))
        return;
    uint32_t *bucket = bucket_of(blocks, block->pc);
    block->next_alike = *bucket;
    *bucket = block - blocks->list + 1;
}

void blocks_clear(struct blocks *blocks)
{
    memset(blocks->buckets, 0, blocks->bucket_count * sizeof *blocks->buckets);
    memset(blocks->counters, 0, blocks->count * sizeof *blocks->counters);
    if (blocks->estimates)
        memset(blocks->estimates, 0, blocks->count * sizeof *blocks->estimates);
    blocks->count = blocks->tally_count = 0;
}
