/* The books of the process's memory: which blocks are live, and whose they are. Any thread may call these,
 * also one that is not profiled. They preserve errno, and do nothing where the books are not kept. */
#pragma once

#include "libcollect/heap/live_blocks.h"

/* Before the first thread. False if there is no room for the books. */
bool inventory_start(void);

/* For each new segment. False if the books cannot be kept. */
bool inventory_open(struct thread *thread);

/* Blocks from this size on may use the last quarter of the tables, so that a flood of lesser ones cannot
 * crowd them out. */
#define BIG_BYTES 65536

/* Whether one more block can be entered that stands for itself alone. */
bool inventory_has_room_for(size_t bytes);

struct inventory_entry {
    struct memory_holders_key key;
    uintptr_t start;
    uint64_t bytes;
    uint64_t footprint_bytes; /* with the allocator's own, if it is under MEASURED_BYTES */
    uint64_t blocks;          /* that it stands for */
    uint64_t sampled_bytes;   /* what those asked for; 0 unless it is sampled */
    uintptr_t earlier_sample; /* the start of the sampler's last one */
    bool is_mapping;
};

/* `thread` is the calling one, and is held. False if it was not entered. `*rise_bytes` is how far it has
 * raised its holder's peak.
 *
 * A sample that stands for many is booked only if it lives until the next. Else a block that comes and goes
 * at once would for a moment pass for megabytes. */
bool inventory_add(struct thread *thread, const struct inventory_entry *entry, uint64_t *rise_bytes);

/* Before a block is given back, if live_blocks_may_start_at() holds. */
void inventory_remove(const void *start);

/* Before a range is unmapped, which may hold several mappings or part of one. */
void inventory_unmap(const void *start, size_t bytes);

/* Before realloc() or mremap(), since another thread may get the old address before the call returns. NULL if
 * the block was unknown or has been removed. Otherwise the third must follow, with `start` NULL if the call
 * has failed, and with a `path` unless the block keeps its holder. That returns as `*rise_bytes` above. */
struct live_block *inventory_begin_move(const void *start, size_t new_bytes);
struct live_block *inventory_begin_remap(const void *start, size_t bytes, size_t new_bytes);
uint64_t inventory_end_move(struct live_block *block, const void *start, size_t bytes, uint64_t path);

/* These take no lock, and so may miss a block while another thread changes the books. The first is 0 unless
 * the block stands for itself alone. The second counts a realloc() that has left the block as it is. */
uint64_t inventory_named_bytes(const void *start);
void inventory_count_call(const void *start);

/* Makes the named allocation that holds this range an object of its own, which the views call by
 * `label_text`, from rows_text(). Does nothing if there is no such allocation, or if the range is the lesser
 * part of it, as in a pool. */
void objects_label(const void *start, size_t bytes, uint64_t label_text);
