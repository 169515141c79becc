#include "analysis/model/run/suspension.h"

#include "analysis/model/run/facts.h"

#include <math.h>

/* A batch system stops the ranks one after another, which makes less difference than this share of a run. */
#define UNEVEN_SHARE 0.1

struct suspension suspension_of(const struct run *run)
{
    struct suspension suspension = {0, ROW_COUNT(run, ranks) ? INFINITY : 0};
    FOR_EACH_ROW (run, ranks, rank) {
        suspension.longest_s = fmax(suspension.longest_s, (double)rank->suspended_ns / 1e9);
        suspension.shortest_s = fmin(suspension.shortest_s, (double)rank->suspended_ns / 1e9);
    }
    return suspension;
}

bool suspension_is_uneven(struct suspension suspension, double span_s)
{
    return suspension.longest_s - suspension.shortest_s > UNEVEN_SHARE * span_s;
}

double report_running_s(struct report *report)
{
    return fmax(report_facts(report)->elapsed_s - suspension_of(report->run).longest_s, 0);
}
