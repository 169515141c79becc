/* The time in regions that the program has named. */
#pragma once

#include "analysis/model/run/report.h"

/* Times are summed over the threads that began the region, and include the regions within it. */
struct region_time {
    uint64_t rank, thread, region; /* the first two are 0 unless they are kept apart */
    double calls, time_s, self_s, mpi_s, io_s, traced_s;
    GPtrArray *children; /* struct region_time, longest first */
};

struct region_times {
    GPtrArray *roots; /* by rank and thread, then longest first */
    GHashTable *all;  /* a set that owns every struct region_time */
};

/* Follows --rank and --thread. A region whose parent has no time in the selection moves up. */
struct region_times *region_times_create(struct report *report, enum split by);
void region_times_destroy(struct region_times *times);

/* Never empty. Free it with g_free. */
char *region_name_of(const struct run *run, uint64_t region);
