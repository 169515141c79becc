#include "libcollect/state/link_maps.h"

#include <stddef.h>

#define LINK_MAP_SEARCH_BYTES 1024

static size_t headers_offset;

static const struct loaded_headers *headers_at(const struct link_map *map, size_t offset)
{
    return (const struct loaded_headers *)((const char *)map + offset);
}

/* Only the loader knows where the headers are: patchelf moves them, even to where nothing is mapped. It tells
 * only under its lock, so the place is learnt from the executable, which has the first link map. */
void link_maps_start(const struct dl_phdr_info *executable)
{
    const struct link_map *map = _r_debug.r_map;
    for (size_t offset = sizeof *map; map && !headers_offset && offset < LINK_MAP_SEARCH_BYTES;
         offset += sizeof(void *))
        if (headers_at(map, offset)->headers == executable->dlpi_phdr &&
            headers_at(map, offset)->count == executable->dlpi_phnum)
            headers_offset = offset;
}

const struct loaded_headers *link_maps_headers(const struct link_map *map)
{
    return headers_offset && headers_at(map, headers_offset)->headers ? headers_at(map, headers_offset)
                                                                      : NULL;
}
