/* All runs of the input, sorted into versions and sizes. Runs count whole, despite --rank and --thread. */
#pragma once

#include "analysis/model/run/facts.h"
#include "analysis/model/run/option_group.h"
#include "analysis/model/scaling/amdahl.h"

/* Runs that repeat one another: the same label, command, mode, nodes, ranks and threads. */
struct scaling_point {
    struct scaling_series *series;
    GPtrArray *runs;        /* struct report, the fastest first */
    struct report *typical; /* the middle one of those */
    const struct run_facts *facts;
    double cores;
    double elapsed_s, min_s, max_s; /* the median, and the spread */
    double untraced_s;              /* the median of run_untraced_s() */
};

/* One version of the program, with one problem unless the scaling is weak. */
struct scaling_series {
    char *name;        /* its label, and its command or mode where the label has several */
    GPtrArray *points; /* by cores */
    GArray *timings;   /* struct timing, one for each point */
    bool has_fit;
    struct amdahl_fit fit;
};

struct scaling {
    bool is_weak;
    GPtrArray *series;   /* in the order of their first runs */
    GPtrArray *points;   /* of all series, in that order */
    GPtrArray *left_out; /* a sentence for each run that is not among them */
};

const struct scaling *report_scaling(struct report *report);

/* The point of --baseline, or else the smallest one, of the first version that has that size. NULL with an
 * error if --baseline names no complete run. There must be a point. */
const struct scaling_point *scaling_baseline(struct report *report, GError **error);

/* NULL for a run that was left out. */
const struct scaling_point *scaling_point_of(const struct scaling *scaling, const struct run *run);

/* In weak scaling the work grows with the cores, and this is the scaled speedup. */
double scaling_speedup(const struct scaling *scaling, const struct scaling_point *point,
                       const struct scaling_point *base);
double scaling_efficiency(const struct scaling *scaling, const struct scaling_point *point,
                          const struct scaling_point *base);

/* From the point and the smallest of its series: Karp and Flatt's, or in weak scaling Gustafson's. NAN for
 * the smallest. */
double scaling_serial_fraction(const struct scaling *scaling, const struct scaling_point *point);

/* The part of the run's work that lies outside OpenMP's regions: Amdahl's serial fraction, seen within one
 * run. NAN without OpenMP workers. */
double run_serial_share(struct report *report);

/* The share of the working threads' time in which they were ready to run and had no CPU. */
double run_preempted_share(struct report *report);

/* The elapsed time less what trace windows are estimated to have added. */
double run_untraced_s(struct report *report);

static inline const struct scaling_point *series_smallest(const struct scaling_series *series)
{
    return series->points->pdata[0];
}

static inline const struct scaling_point *series_largest(const struct scaling_series *series)
{
    return series->points->pdata[series->points->len - 1];
}

/* For a series that has a fit. */
static inline struct fitted_range series_predict(const struct scaling_series *series, double cores)
{
    return amdahl_predict((struct timing *)series->timings->data, series->timings->len, cores);
}

extern const struct option_group scaling_options;

/* --predict; 0 if it is not given. */
uint64_t scaling_predicted_cores(const struct report *report);
