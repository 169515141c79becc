/* Which loads got their values from which stores, as bursts of real addresses showed it. */
#pragma once

#include "analysis/model/run/report.h"

struct forwarding {
    uint64_t store; /* the instruction */
    unsigned back;  /* 0 if its latest execution wrote the value, 1 if the one before, up to NEAR_TRIPS - 1 */
    double share;   /* of the load's executions */
};

/* The struct forwarding of an instruction that loads, stack slots included. Never NULL; the report owns it.
 */
const GArray *dependences_forwardings(struct report *report, uint64_t load);
