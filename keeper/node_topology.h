/* The node's cores and caches, from hwloc. */
#pragma once

#include "profile/tables/schema.h"

#define MAX_CACHE_LEVELS 5

struct topology {
    char *xml; /* the same on all nodes of one kind, so a merged profile holds it once; NULL if unknown */
    struct caches_row caches[MAX_CACHE_LEVELS]; /* without their `topology` */
    unsigned cache_count;
};

/* The caches are those of the first CPU that the caller is bound to. */
void topology_load(struct topology *topology);
void topology_clear(struct topology *topology);
