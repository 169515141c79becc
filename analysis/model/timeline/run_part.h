/* --from and --to. A view that can be limited to a part of the run needs no code for it: it is given a report
 * whose `run` holds just that part, and reads samples and waits as ever. These columns are of the part:
 *
 *     samples          samples, time_ns and kernel_ns; `code` is the start of the function
 *     waits            blocked_ns and preempted_ns
 *     threads          cpu_ns, activity_ns and traced_ns; in equal shares where the timeline has only a sum
 *     ranks            start_ns, elapsed_ns and recorded_ns
 *     windows          trace_ns, roughly
 *     openmp_regions   work_ns, in one row for each main thread
 *
 * Their other sums are 0, which is no measurement. Names, modules and paths are all there, and every other
 * table of sums is empty. */
#pragma once

#include "analysis/model/run/report.h"

/* `whole` itself without those options; NULL if they cannot be met. `whole` owns the result. */
struct report *run_part_report(struct report *whole, GError **error);

/* Of such a report: its limits, in seconds from the run's start. */
struct part_limits {
    double from_s, to_s;
};
struct part_limits run_part_limits(const struct report *part);

/* A sentence on those limits and how they were rounded. Free it with g_free. */
char *run_part_describe(const struct report *part);
