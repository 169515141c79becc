/* The timing of prefetches, in iterations of their loop. */
#pragma once

#include "analysis/advice/returns.h"

/* The time of one iteration, if it waited for nothing but bandwidth. */
double prefetch_iteration_ns(const struct finding *finding, const struct group_flow *flow);

/* The time that a line takes to arrive in the finding's cache. */
double prefetch_latency_ns(const struct finding *finding);

/* The iterations between a flow of prefetches and the use of their lines; NAN if none was seen. */
double prefetch_lead(const struct group_flow *flow);

/* The iterations ahead at which a prefetch for the flow hides the latency with room to spare. */
long prefetch_distance(const struct finding *finding, const struct group_flow *flow);
