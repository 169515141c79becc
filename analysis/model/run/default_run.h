/* Which run a report is about when none is named: the latest that is not a side issue of its job. */
#pragma once

#include "profile/profile.h"

/* CPU seconds, weighted by how likely a job is to exist for a program of this kind. */
double run_weight(const struct run *run);

/* An installed utility or interpreter without MPI, by its folder and its lack of debug information. */
bool run_is_tool(const struct run *run);

/* `runs` is in the order of their starts, and not empty. */
const struct run *default_run(const GPtrArray *runs);

/* The labels of the runs beside `chosen`, as in "gzip (2 runs), lscpu". */
char *default_run_describe_others(const GPtrArray *runs, const struct run *chosen);

/* CPU time of all its threads while spot was recording. */
double run_cpu_s(const struct run *run);
