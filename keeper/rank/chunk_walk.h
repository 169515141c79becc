/* Walking the chunks of a segment that is still growing, and that a wild write may have hit. */
#pragma once

#include "libcollect/protocol/segment.h"
#include "profile/tables/schema.h"

#include <stdbool.h>

/* Zeroed but for the first two members, it stands before the first chunk. */
struct chunk_walk {
    struct segment *segment;
    size_t segment_bytes; /* as the kernel knows it */
    size_t next_offset;
    bool damaged; /* the walk stopped at a header that cannot be right */

    /* The current chunk, with checked values. */
    struct chunk *chunk;
    uint32_t table; /* enum table_id or CHUNK_TEXT */
    size_t rows;
    size_t capacity; /* rows that it has room for */
};

/* False at the end. It may be called again later, for the chunks that have been added since. */
bool chunk_walk_next(struct chunk_walk *walk);
