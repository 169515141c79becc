/* The holders whose memory kept growing until the run ended. */
#pragma once

#include "analysis/model/footprint/holder_names.h"

/* Figures are those of the rank on which it grows fastest, from the end of the run's first quarter or from
 * when it began to grow. */
struct growth {
    const struct holder_name *name;
    uint64_t rank;
    unsigned ranks; /* on which it grows */
    double from_bytes, to_bytes, seconds, bytes_per_s;
    double resident_bytes_per_s;
    double samples; /* 0 unless it is estimated */
    /* At the pace of all the node's ranks, from the run's end until the memory is used up; NAN if unknown. */
    double left_s;
    double room_bytes;
    bool is_limited; /* that is a cgroup's limit, and not the node's memory */
};

/* struct growth, the fastest first. */
const GPtrArray *report_growths(struct report *report);

/* "grows by 3 MiB a second", and when the memory would be used up. Free it with g_free. */
char *growth_describe(const struct growth *growth);
