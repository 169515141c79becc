/* A run's phases: stretches of its timeline that spend their time in different functions. */
#pragma once

#include "analysis/model/timeline/intervals.h"

struct run_phase {
    double start_s, end_s;
    int use;                  /* the largest of uses_s but OpenMP's; -1 if no time is known */
    const char *top_function; /* of those with that use which lead some interval; may be NULL */
    bool is_like_main;        /* the main phase computes longest, after the first */
    bool is_like_first;
};

/* Of the chosen intervals, as struct run_phase in order; at least one. Free it with g_array_unref. */
GArray *phases_find(const struct run_intervals *intervals);
