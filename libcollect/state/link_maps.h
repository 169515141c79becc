/* A loaded object's program headers, from the private part of the loader's link map. Takes no lock. */
#pragma once

#include <link.h>

/* The start of what a link map holds about the program headers. Its place differs between versions of glibc.
 */
struct loaded_headers {
    const ElfW(Phdr) * headers;
    ElfW(Addr) entry;
    ElfW(Half) count;
};

void link_maps_start(const struct dl_phdr_info *executable);

/* NULL if they cannot be found. */
const struct loaded_headers *link_maps_headers(const struct link_map *map);
