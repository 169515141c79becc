/* Measures the bandwidth of each cache and of memory. */
#pragma once

#include "platform/platform.h"
#include "roofs/trials.h"

/* The best so far, in GB/s. */
struct bandwidth {
    double load, update;
    struct quiet_repeats roof;
    double tested_bytes; /* 0 for a level that the machine lacks */
};

struct bandwidths {
    struct bandwidth of[ROOF_HBM + 1]; /* from ROOF_L1 on */
};

/* The data that each thread needs to measure memory, if it has so much of the caches. */
double bandwidths_memory_bytes(double cached_bytes, unsigned threads);

/* One pass over all levels. Fails if there is no memory for it. */
bool bandwidths_measure(struct bandwidths *bandwidths, hwloc_topology_t topology, struct trials *trials,
                        GError **error);

void bandwidths_add_rows(const struct bandwidths *bandwidths, unsigned threads, GString *rows);
