#include "roofs/trials.h"

#include <math.h>

#define TRIAL_S 0.002
#define MIN_TRIALS 3
/* On a busy machine trials go on until some ran undisturbed, for up to this much longer for one kernel. */
#define UNDISTURBED_CPU_SHARE 0.95
#define KERNEL_SPARE_S 0.5

static void run_job(unsigned member, void *data)
{
    const struct trial_job *job = data;
    job->run(job, member);
}

struct crew_time trials_run_once(struct trials *trials, struct trial_job *job)
{
    struct crew_time time = crew_run(trials->crew, run_job, job);
    trials->pass.trials_wall_s += time.wall_s;
    trials->pass.trials_cpu_s += time.cpu_s;
    job->trials_done++;
    return time;
}

double trials_best_rate(struct trials *trials, struct trial_job *job, double trials_s)
{
    double best = 0, spent_s = 0, limit_s = trials_s + fmin(trials->spare_s, KERNEL_SPARE_S);
    int undisturbed = 0;
    job->repeats = 1;
    for (int done = 0; done < MIN_TRIALS || spent_s < (undisturbed < MIN_TRIALS ? limit_s : trials_s);
         done++) {
        struct crew_time time = trials_run_once(trials, job);
        spent_s += time.wall_s;
        best = fmax(best, (double)job->repeats / time.wall_s);
        undisturbed += time.cpu_s >= UNDISTURBED_CPU_SHARE * time.wall_s &&
                       (!job->may_repeat || time.wall_s > TRIAL_S / 2);
        if (job->may_repeat)
            job->repeats = (long)fmin(ceil(best * TRIAL_S), 1000.0 * (double)job->repeats);
    }
    trials->spare_s = fmax(trials->spare_s - (spent_s - trials_s), 0);
    return best * trials->cpus->len / 1e9;
}
