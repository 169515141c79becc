/* Times a job on a crew. A roof is the best of many short trials, of which some escape every disturbance. */
#pragma once

#include "roofs/crew.h"
#include "roofs/quiet.h"

/* How long a kernel is tried on a quiet machine. */
#define TRIALS_S 0.1
/* How much longer all kernels together may take on a busy one. */
#define TRIALS_SPARE_S 6.0

struct trials {
    struct crew *crew;
    const GPtrArray *cpus;
    double spare_s;
    struct quiet_stretch pass; /* gets the times of each trial */
};

struct trial_job {
    void (*run)(const struct trial_job *job, unsigned member);
    const void *data;
    bool may_repeat;
    long repeats; /* set for each trial; 1 unless it may repeat */
    size_t trials_done;
};

/* One trial with the repeats that the job has. */
struct crew_time trials_run_once(struct trials *trials, struct trial_job *job);

/* Billions of repeats in a second, by all threads together. */
double trials_best_rate(struct trials *trials, struct trial_job *job, double trials_s);
