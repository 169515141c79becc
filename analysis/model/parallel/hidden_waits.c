#include "analysis/model/parallel/hidden_waits.h"

#include <math.h>

/* What other tables say of a thread. A folded run has nothing there. */
struct evidence {
    double in_runtime_ns, preempted_ns;
};

static struct evidence *evidence_of(const struct run *run, struct evidence *all, uint64_t rank,
                                    uint64_t thread)
{
    const struct threads_row *row = FIND_ROW(run, threads, .rank = rank, .thread = thread);
    return &all[row ? (size_t)(row - ROWS(run, threads)) : ROW_COUNT(run, threads)];
}

static void estimate(struct thread_time *time, const struct evidence *evidence)
{
    const struct threads_row *row = time->row;
    const uint64_t *spent_ns = row->activity_ns;
    bool has_reported = spent_ns[ACTIVITY_OPENMP_WAIT] || spent_ns[ACTIVITY_OPENMP_IDLE];
    double spun_ns = fmax((double)row->spin_ns, has_reported ? 0 : evidence->in_runtime_ns);
    double off_cpu_ns =
        (double)(spent_ns[ACTIVITY_WORK] + spent_ns[ACTIVITY_MPI] + row->traced_ns) - (double)row->cpu_ns;
    /* As with a runtime that reports, time without a CPU belongs to what the thread was doing. */
    double working_share = 1 - fmin(spun_ns / (double)row->cpu_ns, 1);
    double wait_s = (spun_ns + fmax(off_cpu_ns - working_share * evidence->preempted_ns, 0)) / 1e9;
    double work_s = time->span_s - time->mpi_s - time->openmp_wait_s;
    time->useful_s = fmax(work_s - wait_s, 0);
    time->openmp_wait_s += work_s - time->useful_s;
}

void hidden_waits_estimate(const struct run *run, GArray *threads)
{
    g_autofree struct evidence *all = g_new0(struct evidence, ROW_COUNT(run, threads) + 1);
    FOR_EACH_ROW (run, samples, sample)
        if (sample->activity == ACTIVITY_OPENMP_WAIT)
            evidence_of(run, all, sample->rank, sample->thread)->in_runtime_ns += (double)sample->time_ns;
    FOR_EACH_ROW (run, waits, wait)
        if (wait->activity == ACTIVITY_WORK)
            evidence_of(run, all, wait->rank, wait->thread)->preempted_ns += (double)wait->preempted_ns;
    for (size_t i = 0; i < threads->len; i++) {
        struct thread_time *time = &g_array_index(threads, struct thread_time, i);
        if (time->counts && time->row->role != ROLE_OPENMP)
            estimate(time, &all[i]);
    }
}
