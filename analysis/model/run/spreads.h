/* How the time of loops, functions and MPI sites differs between the ranks of the chosen run. */
#pragma once

#include "analysis/model/run/report.h"
#include "profile/spread.h"

/* For run_spread(). The report owns it. */
const struct run *report_spreads(struct report *report);
