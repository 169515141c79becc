/* The run's PAPI events, added up by place, for the ranks and threads that --rank and --thread keep. */
#pragma once

#include "analysis/model/hardware/turns.h"
#include "profile/event_ratios.h"

/* Over all the sets in a run, whose nodes may differ. */
#define MAX_RUN_EVENTS 32

struct counted_event {
    const char *name;
    uint64_t period;
    bool is_multiplexed;
    bool has_advanced; /* in the whole run */
    bool is_distorted; /* it includes the translator's own work throughout the run */
};

struct count_group {
    /* Those that the split does not use are 0. */
    struct count_place {
        uint64_t function, loop, path, rank, thread;
    } place;
    uint64_t code; /* one of its instructions; 0 for what no sample claimed */
    double samples;
    struct count_quotient {
        struct event_tally above, below;
        bool is_from_two_groups;
    } quotients[EVENT_RATIO_COUNT]; /* from the threads that counted both sides */
    struct event_tally *tallies;    /* by event */
};

struct event_counts {
    struct counted_event events[MAX_RUN_EVENTS];
    unsigned event_count;
    struct {
        unsigned above, below;
    } sides[EVENT_RATIO_COUNT]; /* among the events; event_count for one that is missing */
    bool has_turns; /* without their times, events that took turns may be booked to whatever ran next */
    struct count_group total;
    GPtrArray *groups; /* struct count_group: by function, and within that by the split */
    double coverage;   /* the share of the threads' CPU time in which they were counted */
};

struct event_counts *event_counts_create(struct report *report, enum split split);
void event_counts_destroy(struct event_counts *counts);

/* Unavailable where the event never had a turn on the counters, and everywhere if it never advanced in the
 * whole run: PAPI lists some that cannot be counted. */
enum basis event_counts_basis(const struct event_counts *counts, const struct count_group *group,
                              unsigned event);

/* Whether it waited for the counters all the time. */
bool event_counts_had_no_turn(const struct event_tally *tally);

/* Of one of event_ratios. NAN if the events were not counted or the denominator is 0. */
double event_counts_ratio(const struct event_counts *counts, const struct count_group *group, unsigned ratio,
                          enum basis *basis);
