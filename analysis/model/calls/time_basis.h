/* How far sampled times can be trusted. */
#pragma once

#include "analysis/model/run/report.h"

/* CPU time that may belong to any function. It follows --rank and --thread. */
struct time_doubts {
    double unplaced_s;   /* of profiled threads, but in no sample */
    double unprofiled_s; /* of the process, but of no profiled thread */
    double lockstep_s;   /* sampled, but perhaps always at the same places */
    double traced_s;     /* in trace windows, which samples leave out */
    double doubtful_s;   /* what counts against times; 0 if it is no more than any run has */
};

const struct time_doubts *report_time_doubts(struct report *report);

/* The basis of a time that rests on `samples` timer signals of this run: BASIS_SAMPLED if it is within a
 * quarter of the truth 99 times in 100. Full mode distorts all times. */
enum basis report_time_basis(struct report *report, double samples);
