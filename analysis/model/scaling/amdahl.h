/* Amdahl's law, time = serial + parallel / cores, fitted to measured times. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* No two runs of a real program agree much better than this share of their time. */
#define LEAST_TIMING_NOISE 0.02

struct timing {
    double cores, time_s;
    double noise_s; /* how far a repeat may differ; 0 if there was none */
};

/* A value and the range that it takes when each time moves by its noise, or by its distance from the fit. */
struct fitted_range {
    double value, low, high;
};

struct amdahl_fit {
    double serial_s, parallel_s;         /* on one core */
    struct fitted_range serial_fraction; /* not clamped: below 0 if the speedup is superlinear */
    double misfit; /* the largest distance of a time from the law, as a share of that time */
};

/* Least squares in relative terms. False unless the times are positive and span two numbers of cores. */
bool amdahl_fit(const struct timing *timings, size_t count, struct amdahl_fit *fit);

/* Why nothing can be predicted from the fit, as the start of a sentence; NULL if it can. */
const char *amdahl_objection(const struct amdahl_fit *fit);

/* The time on `cores`, for timings that amdahl_fit() accepts. */
struct fitted_range amdahl_predict(const struct timing *timings, size_t count, double cores);
