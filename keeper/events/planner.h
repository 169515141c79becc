/* Makes a rank's event_plan. */
#pragma once

#include "libcollect/protocol/event_plan.h"

#include <sys/types.h>

/* Fills a zeroed plan from SPOT_EVENTS or with as much of the standard set as needs no turns. */
void planner_fill(struct event_plan *plan);

/* The same, and then sets `ready`. Where that needs PAPI, a child does it, so that the keeper stays small,
 * goes on serving, and survives whatever PAPI's components do. Call it before starting a thread. */
void planner_start(struct event_plan *plan, pid_t rank_pid);
