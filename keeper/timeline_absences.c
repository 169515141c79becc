#include "keeper/timeline_absences.h"

#include <math.h>

/* A smaller difference from the clock is within the noise of samples. */
#define NOTABLE_SURPLUS_SHARE 0.01

/* Of one thread's timeline. */
struct absence_totals {
    double activity_ns[ACTIVITY_COUNT];
    double unattributed_ns, preempted_ns; /* at work */
};

static uint64_t unattributed_ns(const struct timeline_times_row *row)
{
    return !row->code && !row->path ? row->blocked_ns : 0;
}

static uint64_t take(uint64_t *from_ns, uint64_t whole_ns, double share)
{
    uint64_t taken_ns = share > 0 ? (uint64_t)((double)whole_ns * fmin(share, 1)) : 0;
    taken_ns = MIN(taken_ns, *from_ns);
    *from_ns -= taken_ns;
    return taken_ns;
}

static void settle_row(struct run *run, size_t index, const struct threads_row *thread,
                       const struct absence_totals *totals)
{
    struct timeline_times_row *row = (struct timeline_times_row *)run_row(run, TABLE_timeline_times, index);
    const struct waits_row *wait = FIND_ROW(run, waits, .rank = row->rank, .thread = row->thread);
    if (wait)
        row->preempted_ns += take(&row->blocked_ns, unattributed_ns(row),
                                  1 - (double)wait->blocked_ns / totals->unattributed_ns);

    double missing_ns[ACTIVITY_COUNT] = {0}, all_missing_ns = 0;
    for (int activity = ACTIVITY_WORK + 1; activity < ACTIVITY_COUNT; activity++) {
        missing_ns[activity] = fmax((double)thread->activity_ns[activity] - totals->activity_ns[activity], 0);
        all_missing_ns += missing_ns[activity];
    }
    double surplus_ns =
        fmin(totals->activity_ns[ACTIVITY_WORK] - (double)thread->activity_ns[ACTIVITY_WORK], all_missing_ns);
    if (surplus_ns <= NOTABLE_SURPLUS_SHARE * totals->activity_ns[ACTIVITY_WORK])
        return;
    double share = surplus_ns / (totals->unattributed_ns + totals->preempted_ns);
    struct timeline_times_row moved = {.rank = row->rank,
                                       .thread = row->thread,
                                       .interval = row->interval,
                                       .blocked_ns = take(&row->blocked_ns, unattributed_ns(row), share),
                                       .preempted_ns = take(&row->preempted_ns, row->preempted_ns, share)};
    for (int activity = ACTIVITY_COUNT - 1; activity > ACTIVITY_WORK; activity--) {
        double own_share = activity == ACTIVITY_WORK + 1 ? 1 : missing_ns[activity] / all_missing_ns;
        struct timeline_times_row added = moved;
        added.activity = activity;
        added.blocked_ns = take(&moved.blocked_ns, moved.blocked_ns, own_share);
        added.preempted_ns = take(&moved.preempted_ns, moved.preempted_ns, own_share);
        if (added.blocked_ns || added.preempted_ns)
            run_add_row(run, TABLE_timeline_times, &added);
        all_missing_ns -= missing_ns[activity];
    }
}

void timeline_absences_settle(struct run *run)
{
    g_autofree struct absence_totals *all = g_new0(struct absence_totals, ROW_COUNT(run, threads) + 1);
    FOR_EACH_ROW (run, timeline_times, row) {
        const struct threads_row *thread = run_find_row(run, TABLE_threads, row);
        if (!thread || row->activity >= ACTIVITY_COUNT)
            continue;
        struct absence_totals *totals = &all[thread - ROWS(run, threads)];
        totals->activity_ns[row->activity] += (double)(row->time_ns + row->blocked_ns + row->preempted_ns);
        if (row->activity == ACTIVITY_WORK) {
            totals->unattributed_ns += (double)unattributed_ns(row);
            totals->preempted_ns += (double)row->preempted_ns;
        }
    }
    for (size_t i = 0, rows = ROW_COUNT(run, timeline_times); i < rows; i++) {
        const struct timeline_times_row *row = &ROWS(run, timeline_times)[i];
        const struct threads_row *thread = run_find_row(run, TABLE_threads, row);
        if (thread && row->activity == ACTIVITY_WORK && (unattributed_ns(row) || row->preempted_ns))
            settle_row(run, i, thread, &all[thread - ROWS(run, threads)]);
    }
}
