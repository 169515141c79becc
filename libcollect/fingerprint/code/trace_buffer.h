/* The buffer that traced code writes its addresses to. */
#pragma once

#include "libcollect/fingerprint/code/trace.h"

/* The buffer is full from here on; a block that starts below may add TRACE_BLOCK_MAX more. */
#define TRACE_FULL 4096
#define TRACE_BLOCK_MAX (TRACE_BATCH_MAX - TRACE_FULL)

/* A repeated instruction counts as one access for this many bytes. */
#define STRING_ACCESS_BYTES 32

struct trace_entries {
    uint64_t addresses[TRACE_BATCH_MAX + 64];
    struct trace_tag tags[TRACE_BATCH_MAX + 64];
};

/* A repeated instruction writes one entry for each operand, with its number of elements as the mask. Its
 * sites have TRAIT_STRING, and `element_bytes` for them is kept here. */
struct trace_buffer {
    uint64_t *cursor;
    bool has_strings;
    uint8_t drains_with_gap;       /* to come; see trace_batch.may_have_gap */
    struct trace_entries *entries; /* aligned to 64 KiB, so that one bit of the cursor says "full" */
    struct trace_entries *expanded;
    struct trace_site *sites;
    uint8_t *element_bytes; /* by site */
    uint32_t site_count, site_capacity;
};

/* The accesses after a signal may come in the next batch or in the one after. */
static inline void trace_buffer_note_gap(struct trace_buffer *buffer)
{
    buffer->drains_with_gap = 2;
}

/* The repeated instruction that wrote the last `operands` entries has stopped with these elements to go. */
static inline void trace_buffer_shorten_string(struct trace_buffer *buffer, unsigned operands,
                                               uint64_t elements)
{
    size_t count = buffer->cursor - buffer->entries->addresses;
    for (size_t i = count >= operands ? count - operands : count; i < count; i++)
        buffer->entries->tags[i].mask -= (uint32_t)elements;
}
