/* What a run did in each interval of its timeline. NAN stands for "not measured". */
#pragma once

#include "analysis/model/calls/time_use.h"
#include "analysis/model/timeline/time_axis.h"

/* Beside enum time_use: the part of USE_COMPUTE in which threads were blocked, which is left out of that. */
#define USE_BLOCKED USE_COUNT
#define INTERVAL_USES (USE_COUNT + 1)

struct run_interval {
    double start_s, end_s;
    double uses_s[INTERVAL_USES]; /* summed over the threads that work */
    double traced_s;              /* the part of those in trace windows */
    double samples;
    double flops;
    enum basis flops_basis;
    double resident_bytes, peak_rank_bytes;
    double mean_w;
    const char *top_function; /* NULL if no time is known; equal names are one pointer */
    enum time_use top_use;    /* what that does */
    GHashTable *function_s;   /* such a name -> double: the time by which that was chosen */
};

struct run_intervals {
    struct time_axis axis;
    struct run_interval all[TIMELINE_INTERVALS];
    double lost_share;   /* of the CPU time in samples, what the timeline lacks */
    bool has_gaps;       /* an interval's time is unknown */
    bool may_lack_waits; /* a rank was killed or still runs, so its threads' last waits were never booked */
    GHashTable
        *sightings; /* a function's name -> double: the ticks that met it; INFINITY if it has blocked */
    GStringChunk *names;
};

/* For a report of a whole run for which time_axis_missing() is NULL. The report owns it. */
const struct run_intervals *report_intervals(struct report *report);

/* The same for one rank, which may be EVERY_ID. */
struct run_intervals *intervals_create(struct report *report, uint64_t rank);
void intervals_destroy(struct run_intervals *intervals);

const char *interval_use_name(int use);
