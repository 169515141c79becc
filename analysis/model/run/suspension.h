/* Time in which a job was stopped by a signal or frozen. No figure but the elapsed time includes it. */
#pragma once

#include "analysis/model/run/report.h"

/* Of the ranks that were suspended for the longest and for the shortest time. */
struct suspension {
    double longest_s, shortest_s;
};

struct suspension suspension_of(const struct run *run);

/* Whether some ranks ran on for long while others were stopped, and so will have waited for them. */
bool suspension_is_uneven(struct suspension suspension, double span_s);

/* The elapsed time less the suspension: what runs are compared by. */
double report_running_s(struct report *report);
