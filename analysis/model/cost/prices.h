/* What each thing that a loop does costs on one core of the machine that it ran on. */
#pragma once

#include "analysis/model/run/report.h"
#include "platform/price_list.h"

enum price_source {
    PRICED_TYPICALLY, /* as on a common server */
    PRICED_IN_RUN,    /* by the brief measurement beside the run */
    PRICED_BY_PLATFORM
};

struct prices {
    double ns[PRICE_COUNT]; /* all are positive and finite */
    /* Two times in three, the truth is within this factor of `ns`; at least 1. */
    double doubt[PRICE_COUNT];
    enum price_source sources[PRICE_COUNT];
};

/* For the run as it was placed: the streams of shared levels cost more as more of a node's cores work. */
const struct prices *report_prices(struct report *report);

/* For code that only so many of a node's working cores ran at once, such as 1 for a serial part. */
struct prices prices_on_cores(struct report *report, double cores);

/* Those of one core of a common server. */
struct prices prices_typical(void);

/* The widest vectors of the processor that the run was on, in bytes; 0 if unknown. */
unsigned report_vector_bytes(struct report *report);
