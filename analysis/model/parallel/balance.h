/* How work and memory are spread over ranks and nodes, in sentences whose length is the same for any job. */
#pragma once

#include "analysis/model/parallel/efficiency.h"

/* The range and median of the time outside MPI, with the slowest ranks. Free it with g_free. */
char *balance_describe_ranks(struct report *report);

struct node_balance {
    uint64_t nodes;
    const char *slowest; /* the host whose ranks spend most time outside MPI, on average */
    double slowest_s, median_s;
    bool has_outlier;     /* the slowest is well above the median */
    double fullest_bytes; /* the largest sum of one node's ranks' peaks */
};

struct node_balance balance_of_nodes(struct report *report);

/* The rank with the largest peak memory; NULL if none was measured. */
const struct ranks_row *balance_largest_rank(const struct run *run);
