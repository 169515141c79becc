#include "keeper/settle.h"

#include <math.h>

/* Chance moves a number of samples by less than this many times its square root. */
#define CHANCE_DEVIATIONS 3

/* Less is only what rounding leaves. */
#define LEAST_REMAINDER_NS 50000

/* On the timeline, a smaller remainder is not worth a row in every interval. */
#define NOTABLE_REMAINDER_SHARE 0.005

struct account {
    double samples, sampled_ns;
    double scale;
    uint64_t placed_ns, unplaced_ns;
};

struct books {
    const struct run *run;
    struct account *accounts; /* by row of `threads` */
};

/* For a row of any table that starts with a rank and a thread. */
static struct account *account_of(const struct books *books, const void *row)
{
    const struct threads_row *thread = run_find_row(books->run, TABLE_threads, row);
    return thread ? &books->accounts[thread - ROWS(books->run, threads)] : NULL;
}

static uint64_t due_ns(const struct run *run, const struct threads_row *thread)
{
    const struct windows_row *windows =
        FIND_ROW(run, windows, .rank = thread->rank, .thread = thread->thread);
    uint64_t traced_ns = windows && ROWS(run, ranks)->mode == MODE_SAMPLE ? windows->trace_ns : 0;
    return thread->cpu_ns - MIN(traced_ns, thread->cpu_ns);
}

static void find_scale(struct account *account, struct threads_row *thread, double due)
{
    if (!(account->samples > 0 && account->sampled_ns > 0)) {
        account->scale = 1;
        return;
    }
    double chance_ns = CHANCE_DEVIATIONS * account->sampled_ns / sqrt(account->samples);
    account->scale = fmin(due, account->sampled_ns + chance_ns) / account->sampled_ns;
    double surplus_ns = fmin(account->sampled_ns - chance_ns - due, due);
    if (surplus_ns > (double)thread->lockstep_ns)
        thread->lockstep_ns = (uint64_t)surplus_ns;
}

static bool scale_row(uint64_t *cells, void *books)
{
    struct samples_row *sample = (struct samples_row *)cells;
    struct account *account = account_of(books, sample);
    if (account) {
        sample->time_ns = (uint64_t)((double)sample->time_ns * account->scale);
        sample->kernel_ns = (uint64_t)((double)sample->kernel_ns * account->scale);
        sample->subnormal_ns = (uint64_t)((double)sample->subnormal_ns * account->scale);
        account->placed_ns += sample->time_ns;
    }
    return true;
}

static bool scale_named_row(uint64_t *cells, void *books)
{
    struct named_region_samples_row *sample = (struct named_region_samples_row *)cells;
    const struct account *account = account_of(books, sample);
    if (account)
        sample->cpu_ns = (uint64_t)((double)sample->cpu_ns * account->scale);
    return true;
}

/* The time that no sample claimed is taken to have come when the samples did. */
static void settle_timeline(struct run *run, const struct books *books)
{
    for (size_t i = 0; i < ROW_COUNT(run, timeline_times); i++) {
        struct timeline_times_row *row = (struct timeline_times_row *)run_row(run, TABLE_timeline_times, i);
        const struct account *account = account_of(books, row);
        if (!account)
            continue;
        row->time_ns = (uint64_t)((double)row->time_ns * account->scale);
        row->kernel_ns = (uint64_t)((double)row->kernel_ns * account->scale);
    }
    for (size_t i = 0, rows = ROW_COUNT(run, timeline_times); i < rows; i++) {
        struct timeline_times_row row = ROWS(run, timeline_times)[i];
        const struct account *account = account_of(books, &row);
        if (account && row.time_ns && (row.code || row.path) &&
            (double)account->unplaced_ns > NOTABLE_REMAINDER_SHARE * (double)account->placed_ns &&
            row.time_ns <= account->placed_ns)
            ADD_ROW(run, timeline_times, .rank = row.rank, .thread = row.thread, .interval = row.interval,
                    .time_ns = (uint64_t)((double)account->unplaced_ns * (double)row.time_ns /
                                          (double)account->placed_ns));
    }
}

void settle_samples(struct run *run)
{
    g_autofree struct account *accounts = g_new0(struct account, ROW_COUNT(run, threads) + 1);
    struct books books = {run, accounts};
    FOR_EACH_ROW (run, samples, sample) {
        struct account *account = account_of(&books, sample);
        if (account) {
            account->samples += (double)sample->samples;
            account->sampled_ns += (double)sample->time_ns;
        }
    }
    for (size_t i = 0; i < ROW_COUNT(run, threads); i++) {
        struct threads_row *thread = (struct threads_row *)run_row(run, TABLE_threads, i);
        find_scale(&accounts[i], thread, (double)due_ns(run, thread));
    }
    run_filter_rows(run, TABLE_samples, scale_row, &books);
    run_filter_rows(run, TABLE_named_region_samples, scale_named_row, &books);
    for (size_t i = 0; i < ROW_COUNT(run, threads); i++) {
        const struct threads_row *thread = &ROWS(run, threads)[i];
        if (due_ns(run, thread) <= accounts[i].placed_ns + LEAST_REMAINDER_NS)
            continue;
        accounts[i].unplaced_ns = due_ns(run, thread) - accounts[i].placed_ns;
        ADD_ROW(run, samples, .rank = thread->rank, .thread = thread->thread,
                .time_ns = accounts[i].unplaced_ns);
    }
    settle_timeline(run, &books);
}

void settle_named_regions(struct run *run)
{
    uint64_t recorded_ns = ROWS(run, ranks)->recorded_ns;
    for (size_t i = 0; i < ROW_COUNT(run, named_region_times); i++) {
        struct named_region_times_row *row =
            (struct named_region_times_row *)run_row(run, TABLE_named_region_times, i);
        if (row->running_since_ns)
            row->self_ns += recorded_ns - MIN(row->running_since_ns, recorded_ns);
        row->running_since_ns = 0;
    }
}
