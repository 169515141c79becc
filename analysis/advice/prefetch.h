/* The timing of prefetches, in iterations of their loop. */
#pragma once

#include "analysis/advice/nest.h"

/* The time that a line takes to arrive in the flow's cache. */
double prefetch_latency_ns(const struct loop_nests *nests, const struct group_flow *flow);

/* The iterations between a flow of prefetches and the use of their lines; NAN if none was seen. */
double prefetch_lead(const struct group_flow *flow);

/* The same as a time, if the loop waited for nothing but bandwidth. */
double prefetch_lead_ns(const struct loop_nests *nests, const struct group_flow *flow);

/* Of the lines of a flow of prefetches, those that come so late that they count as misses. */
double prefetch_late_lines(const struct loop_nests *nests, const struct group_flow *flow);

/* The iterations ahead at which a prefetch for the flow hides the latency with room to spare. */
long prefetch_distance(const struct loop_nests *nests, const struct group_flow *flow);
