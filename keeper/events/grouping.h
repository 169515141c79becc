/* Puts events into groups that the processor's counters can hold at once. It finds out by trying, since the
 * kernel tells neither how many counters are free nor which event may use which. */
#pragma once

#include "libcollect/protocol/event_plan.h"

/* An event as a weighted sum of counters. */
struct wanted_event {
    char name[sizeof((struct planned_event *)0)->name];
    struct planned_group terms;
    double weights[MAX_TERMS];
};

/* Whether its counters can run together when they have the processor to themselves. */
bool grouping_can_count(const struct wanted_event *event);

/* Adds the event to the plan's one group. False if that would have to take turns. */
bool grouping_add_without_turns(struct event_plan *plan, const struct wanted_event *event);

/* Fills an empty plan with up to MAX_EVENTS events that can be counted, in their order and in few groups. The
 * two sides of a ratio share a group, for which an event is repeated while the plan has room. */
void grouping_add_all(struct event_plan *plan, const struct wanted_event *events, unsigned count);
