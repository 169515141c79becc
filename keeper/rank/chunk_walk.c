#include "keeper/rank/chunk_walk.h"

#include <glib.h>

bool chunk_walk_next(struct chunk_walk *walk)
{
    size_t offset = MAX(walk->next_offset, offsetof(struct segment, chunks));
    if (offset + sizeof(struct chunk) > walk->segment_bytes)
        return false;
    struct chunk *chunk = (struct chunk *)((char *)walk->segment + offset);
    size_t bytes = chunk->size_bytes;
    if (bytes == 0)
        return false;
    uint32_t table = chunk->table;
    if (bytes < sizeof *chunk || bytes % sizeof(uint64_t) || bytes > walk->segment_bytes - offset ||
        (table >= TABLE_COUNT && table != CHUNK_TEXT)) {
        walk->damaged = true;
        return false;
    }
    size_t row_bytes = table == CHUNK_TEXT ? 1 : table_schemas[table].row_cells * sizeof(uint64_t);
    size_t rows = chunk->rows;
    walk->chunk = chunk;
    walk->table = table;
    walk->capacity = (bytes - sizeof *chunk) / row_bytes;
    walk->damaged |= rows > walk->capacity;
    walk->rows = rows > walk->capacity ? 0 : rows;
    walk->next_offset = offset + bytes;
    return true;
}
