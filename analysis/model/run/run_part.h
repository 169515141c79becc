/* --from and --to. A view that can be limited to a part of the run needs no code for it: it is given a report
 * whose `run` holds just that part, and reads samples and waits with FOR_EACH_ROW as ever.
 *
 *     samples   samples, time_ns and kernel_ns; `code` is some address in the function
 *     waits     blocked_ns and preempted_ns
 *     threads   cpu_ns, activity_ns and traced_ns
 *     ranks     start_ns, elapsed_ns and recorded_ns
 *
 * RUN_LACKS holds for their other sums. Names, modules and paths are all there, and every other table of
 * measurements is empty, `mpi_calls` and `mpi_marks` too. */
#pragma once

#include "analysis/model/run/report.h"
