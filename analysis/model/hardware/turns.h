/* Fills in what a group of counters missed while others had their turn. The time that it missed in a piece of
 * code is valued at the rate that it saw in the same code, so that the rows still add up however they are
 * split. */
#pragma once

#include "analysis/model/run/report.h"

/* Events, and what they rest on. */
struct event_tally {
    double value;
    double running_ns, missed_ns;
    double guessed_ns; /* missed time with only the rate of other functions to go by, or of other threads */
    double samples;
};

struct turns;

/* If not, no time counts as missed. */
bool turns_are_known(const struct run *run);

struct turns *turns_create(const struct run *run);
void turns_destroy(struct turns *turns);

/* Adds a row's events to `sum`. `event` is of the row's set, with a slot and a group under MAX_EVENTS. */
void turns_add(struct turns *turns, const struct counts_row *row, const struct events_row *event,
               struct event_tally *sum);
