/* One rank's profile as it stands: the rows in its segment, and what the keeper knows. */
#pragma once

#include "keeper/brief_prices.h"
#include "keeper/energy/meter.h"
#include "keeper/memory_watch.h"
#include "keeper/node_topology.h"
#include "keeper/rank/launch.h"
#include "keeper/resident_sizes.h"

struct snapshot_facts {
    struct identity identity;
    uint64_t script_start_ns, job_start_ns;
    enum ending ending;
    uint64_t end_ns; /* CLOCK_MONOTONIC */
    uint64_t peak_memory_bytes;
    struct node_topology topology;
    struct meter *meter;
    struct resident_sizes resident_sizes;
    struct memory_watch *memory;
    struct brief_prices prices;
};

void snapshot_take(struct run *run, struct chunk_walk walk, const struct snapshot_facts *facts);

/* A text of the segment's header, which a wild write may have left without its end. */
#define SEGMENT_TEXT(segment, member) g_strndup((segment)->member, sizeof((segment)->member))
