/* The node's cores and caches, from hwloc. */
#pragma once

#include "profile/tables/schema.h"

#define MAX_NODE_CACHES 5

struct node_topology {
    char *xml; /* the same on all nodes of one kind, so a merged profile holds it once; NULL if unknown */
    struct caches_row caches[MAX_NODE_CACHES]; /* without their `topology` */
    unsigned cache_count;
};

/* The caches are those of the first CPU that the caller is bound to. */
void node_topology_load(struct node_topology *topology);
void node_topology_clear(struct node_topology *topology);
