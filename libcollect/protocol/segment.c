#include "libcollect/protocol/segment.h"

#include "profile/tables/ids.h"
#include "profile/tables/schema.h"

uint64_t segment_layout(void)
{
    uint64_t hash = sizeof(struct segment);
    for (int table = 0; table < TABLE_COUNT; table++)
        hash = id_mix(id_mix(hash, table_schemas[table].key_cells), table_schemas[table].row_cells);
    return hash;
}
