/* build: gcc -O3 -march=native -ffast-math -fopenmp -g
 * kind: openmp-imbalance
 * variable: intensity
 * An event is triggered by all earlier ones, so the static schedule gives the last thread most of the work.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EVENTS = 12000,
    TRIALS = 64
};

static double day[EVENTS], east[EVENTS], north[EVENTS], productivity[EVENTS], intensity[EVENTS];

static double uniform(unsigned *state)
{
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) / 16777216.0;
}

static void make_catalogue(void)
{
    unsigned state = 1906;
    for (int event = 0; event < EVENTS; event++) {
        day[event] = 0.25 * (event + uniform(&state));
        east[event] = 80.0 * uniform(&state);
        north[event] = 0.4 * east[event] + 6.0 * uniform(&state);
        productivity[event] = 0.02 / (0.05 + uniform(&state));
    }
}

static double triggering(int event, double onset, double core)
{
    double rate = 0.0;
    for (int parent = 0; parent < event; parent++) {
        double dx = east[event] - east[parent], dy = north[event] - north[parent];
        double spread = dx * dx + dy * dy + core;
        rate += productivity[parent] / ((day[event] - day[parent] + onset) * spread * sqrt(spread));
    }
    return rate;
}

static void conditional_intensity(double background, double onset, double core)
{
#ifdef FIXED
#pragma omp parallel for schedule(static, 16)
#else
#pragma omp parallel for
#endif
    for (int event = 0; event < EVENTS; event++)
        intensity[event] = background + triggering(event, onset, core);
}

static double log_likelihood(void)
{
    double sum = 0.0;
    for (int event = 0; event < EVENTS; event++)
        sum += log(intensity[event]);
    return sum;
}

int main(int argc, char **argv)
{
    int trials = (int)(TRIALS * (argc > 1 ? atof(argv[1]) : 1.0));
    double evidence = 0.0;
    make_catalogue();
    for (int trial = 0; trial < trials; trial++) {
        conditional_intensity(0.002, 0.01 + 0.002 * trial, 0.5 + 0.05 * (trial % 8));
        evidence += log_likelihood();
    }
    printf("checksum %.9e\n", evidence);
    return 0;
}
