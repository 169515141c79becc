#include "analysis/model/parallel/efficiency.h"

#include "analysis/model/run/facts.h"
#include "analysis/model/run/suspension.h"
#include "common/arrays.h"
#include "profile/spread.h"

#include <math.h>
#include <string.h>

/* Below this, the skew with which ranks leave MPI_Init decides the figures. */
#define SHORTEST_SPAN_S 0.02

/* The main thread's clock speaks for its rank, unless another thread lived this many times as long. */
#define OUTLIVES_MAIN 1.1

static double seconds_between(uint64_t from_ns, uint64_t until_ns)
{
    return until_ns > from_ns ? (double)(until_ns - from_ns) / 1e9 : 0;
}

static const struct mpi_marks_row *find_mark(const struct run *run, uint64_t rank, enum span_mark mark,
                                             uint64_t thread)
{
    return FIND_ROW(run, mpi_marks, .rank = rank, .mark = mark, .member = thread + 1);
}

static struct thread_time time_thread(const struct run *run, const struct threads_row *row)
{
    static const struct mpi_marks_row nothing;
    struct mpi_marks_row end = {.traced_ns = row->traced_ns};
    memcpy(end.activity_ns, row->activity_ns, sizeof end.activity_ns);

    const struct mpi_marks_row *from = find_mark(run, row->rank, MARK_INITIALIZED, row->thread);
    const struct mpi_marks_row *until = find_mark(run, row->rank, MARK_FINALIZING, row->thread);
    if (!from)
        from = &nothing;
    /* A thread that the rank's mark lacks was created after MPI_Finalize. */
    if (!until)
        until = find_mark(run, row->rank, MARK_FINALIZING, 0) ? &nothing : &end;

    double spent_s[ACTIVITY_COUNT];
    for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
        spent_s[activity] = seconds_between(from->activity_ns[activity], until->activity_ns[activity]);
    struct thread_time time = {.row = row,
                               .counts = until != &nothing && thread_works(run, row),
                               .useful_s = spent_s[ACTIVITY_WORK],
                               .mpi_s = spent_s[ACTIVITY_MPI],
                               .openmp_wait_s = spent_s[ACTIVITY_OPENMP_WAIT] + spent_s[ACTIVITY_OPENMP_IDLE],
                               .traced_s = seconds_between(from->traced_ns, until->traced_ns)};
    time.span_s = time.useful_s + time.mpi_s + time.openmp_wait_s;
    /* Only OpenMP tells when a thread waits for work. Any other pool's threads sleep meanwhile. */
    if (row->role != ROLE_MAIN && row->role != ROLE_OPENMP)
        time.useful_s = MIN(time.useful_s, (double)row->cpu_ns / 1e9);
    const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = row->rank);
    if (rank && rank->mpi_unseen) {
        time.counts = false;
        time.useful_s = time.mpi_s = NAN;
    }
    return time;
}

/* What other tables say of a thread. A folded run has nothing there. */
struct wait_evidence {
    double in_runtime_ns, preempted_ns;
};

static struct wait_evidence *evidence_of(const struct run *run, struct wait_evidence *all, uint64_t rank,
                                         uint64_t thread)
{
    const struct threads_row *row = FIND_ROW(run, threads, .rank = rank, .thread = thread);
    return &all[row ? (size_t)(row - ROWS(run, threads)) : ROW_COUNT(run, threads)];
}

static void estimate_wait(struct thread_time *time, const struct wait_evidence *evidence)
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

/* In a runtime that reports nothing, a thread's clock says that it worked throughout. This moves the time in
 * which each spun or slept from useful to waiting. */
static void estimate_hidden_waits(const struct run *run, GArray *threads)
{
    g_autofree struct wait_evidence *all = g_new0(struct wait_evidence, ROW_COUNT(run, threads) + 1);
    FOR_EACH_ROW (run, samples, sample)
        if (sample->activity == ACTIVITY_OPENMP_WAIT)
            evidence_of(run, all, sample->rank, sample->thread)->in_runtime_ns += (double)sample->time_ns;
    FOR_EACH_ROW (run, waits, wait)
        if (wait->activity == ACTIVITY_WORK)
            evidence_of(run, all, wait->rank, wait->thread)->preempted_ns += (double)wait->preempted_ns;
    for (size_t i = 0; i < threads->len; i++) {
        struct thread_time *time = &g_array_index(threads, struct thread_time, i);
        if (time->counts && time->row->role != ROLE_OPENMP)
            estimate_wait(time, &all[i]);
    }
}

/* What a rank's threads say of it, before they are weighed against each other. */
struct rank_extremes {
    const struct thread_time *main, *longest;
    double mpi_s, useful_s;
    double region_work_s; /* of the main thread */
};

static double wall_s(const struct thread_time *thread)
{
    return thread ? thread->span_s + thread->traced_s : 0;
}

static void add_thread(struct rank_time *rank, struct rank_extremes *most, const struct thread_time *thread)
{
    rank->threads++;
    rank->openmp_workers += thread->row->role == ROLE_OPENMP;
    rank->useful_s += thread->useful_s;
    most->mpi_s = MAX(most->mpi_s, thread->mpi_s);
    most->useful_s = MAX(most->useful_s, thread->useful_s);
    if (thread->row->role == ROLE_MAIN)
        most->main = thread;
    if (wall_s(thread) > wall_s(most->longest))
        most->longest = thread;
}

/* A rank is in MPI while the thread that spends most time there is, unless another computes for longer. */
static void settle_rank(struct rank_time *rank, const struct rank_extremes *most)
{
    const struct thread_time *clock =
        wall_s(most->longest) > OUTLIVES_MAIN * wall_s(most->main) ? most->longest : most->main;
    if (!clock)
        return;
    rank->span_s = clock->span_s;
    rank->traced_s = clock->traced_s;
    rank->outside_mpi_s = MAX(clock->span_s - most->mpi_s, most->useful_s);
    if (most->main)
        rank->serial_s = MAX(most->main->useful_s - most->region_work_s, 0);
}

static ptrdiff_t rank_index(const struct run *run, uint64_t rank)
{
    const struct ranks_row *row = FIND_ROW(run, ranks, .rank = rank);
    return row ? row - ROWS(run, ranks) : -1;
}

/* A folded run has only the sum over ranks, of which each gets an equal part. */
static void find_region_work(const struct run *run, struct rank_extremes *extremes)
{
    double folded_s = 0;
    FOR_EACH_ROW (run, openmp_regions, region) {
        double work_s = seconds_between(region->mpi_ns, region->work_ns);
        ptrdiff_t index = rank_index(run, region->rank);
        if (region->parent || region->thread != 0)
            continue;
        if (region->rank == ALL_RANKS)
            folded_s += work_s;
        else if (index >= 0)
            extremes[index].region_work_s += work_s;
    }
    for (size_t i = 0; i < ROW_COUNT(run, ranks); i++)
        extremes[i].region_work_s += folded_s / (double)ROW_COUNT(run, ranks);
}

static void time_ranks(struct efficiency_model *model, const struct run *run)
{
    struct rank_extremes *extremes = g_new0(struct rank_extremes, ROW_COUNT(run, ranks) + 1);
    FOR_EACH_ROW (run, ranks, row)
        g_array_append_vals(model->ranks, &(struct rank_time){.row = row}, 1);
    FOR_EACH_ELEMENT (model->threads, const struct thread_time, thread) {
        ptrdiff_t index = rank_index(run, thread->row->rank);
        if (thread->counts && index >= 0)
            add_thread(&g_array_index(model->ranks, struct rank_time, index), &extremes[index], thread);
    }
    find_region_work(run, extremes);
    for (size_t i = 0; i < model->ranks->len; i++)
        settle_rank(&g_array_index(model->ranks, struct rank_time, i), &extremes[i]);
    g_free(extremes);
}

/* Over the ranks of one program or of all. The first three are in thread-seconds. */
struct totals {
    double useful_s, outside_mpi_s, serial_s;
    double longest_wall_s, longest_halt_s; /* a halt is tracing or suspension */
};

static void add_rank(struct efficiency *efficiency, struct totals *totals, const struct rank_time *rank)
{
    efficiency->ranks++;
    efficiency->threads += rank->threads;
    if (!efficiency->busiest || rank->outside_mpi_s > efficiency->busiest->outside_mpi_s)
        efficiency->busiest = rank;
    double outside_mpi_s = rank->threads * rank->outside_mpi_s;
    totals->useful_s += rank->useful_s;
    totals->outside_mpi_s += outside_mpi_s;
    /* Serial code idles the workers, and cannot account for more than all that the rank's threads lose. */
    totals->serial_s += MIN(rank->openmp_workers * rank->serial_s, outside_mpi_s - rank->useful_s);
    double halt_s = rank->traced_s + (double)rank->row->suspended_ns / 1e9;
    totals->longest_wall_s = MAX(totals->longest_wall_s, rank->span_s + halt_s);
    totals->longest_halt_s = MAX(totals->longest_halt_s, halt_s);
}

static void derive_ratios(struct efficiency *e, const struct totals *totals)
{
    double busiest_s = e->busiest ? e->busiest->outside_mpi_s : NAN;
    /* A rank that ran on while another was halted has waited for it, which is no loss of the program's. */
    e->span_s = fmax(totals->longest_wall_s - totals->longest_halt_s, busiest_s);
    double capacity_s = busiest_s > 0 ? (double)e->threads * e->span_s : NAN;
    e->mean_outside_mpi_s = totals->outside_mpi_s / (double)e->threads;
    e->parallel = totals->useful_s / capacity_s;
    e->mpi = totals->outside_mpi_s / capacity_s;
    e->load_balance = e->mean_outside_mpi_s / busiest_s;
    e->communication = e->mpi / e->load_balance;
    e->openmp = e->parallel / e->mpi;
    e->amdahl = 1 - totals->serial_s / totals->outside_mpi_s;
    e->regions = e->openmp / e->amdahl;
    e->mpi_share = 1 - e->mpi;
    e->serial_share = totals->serial_s / capacity_s;
    e->openmp_wait_share = (totals->outside_mpi_s - totals->useful_s - totals->serial_s) / capacity_s;
}

static bool has_sampled_polls(const struct run *run)
{
    FOR_EACH_ROW (run, mpi_calls, site)
        if (site->sampled_calls)
            return true;
    return false;
}

static void judge_basis(struct report *report, struct efficiency *efficiency, const struct totals *totals)
{
    const struct run_facts *facts = report_facts(report);
    if (isnan(efficiency->parallel))
        efficiency->basis = BASIS_UNAVAILABLE;
    else if (facts->mode == MODE_FULL || facts->ranks < facts->size || facts->has_unseen_mpi ||
             efficiency->span_s < SHORTEST_SPAN_S ||
             suspension_is_uneven(suspension_of(report->run), efficiency->span_s))
        efficiency->basis = BASIS_WEAK;
    else
        efficiency->basis = report->whole || totals->longest_halt_s > 0 || facts->mode == MODE_COUNT ||
                                    has_sampled_polls(report->run)
                                ? BASIS_SAMPLED
                                : BASIS_EXACT;
    efficiency->openmp_basis = basis_worst(
        efficiency->basis,
        run_has_note(report->run, "openmp") || facts->has_hidden_waits ? BASIS_WEAK : BASIS_EXACT);
}

/* Of the ranks that run `program`, or of all if it is NULL. */
static struct efficiency measure(struct report *report, const GArray *ranks, const uint64_t *program)
{
    const struct run *run = report->run;
    struct efficiency efficiency = {.program = program ? run_text(run, *program) : NULL,
                                    .uses_mpi = report_facts(report)->uses_mpi || ROW_COUNT(run, mpi_marks)};
    struct totals totals = {0};
    FOR_EACH_ELEMENT (ranks, const struct rank_time, rank)
        if (rank->threads && (!program || rank->row->program == *program))
            add_rank(&efficiency, &totals, rank);
    derive_ratios(&efficiency, &totals);
    if (report_facts(report)->has_hidden_waits)
        efficiency.amdahl = efficiency.regions = efficiency.serial_share = NAN;
    judge_basis(report, &efficiency, &totals);
    return efficiency;
}

/* A launch with more executables than this has a private copy of one for each rank or node. */
#define MAX_PROGRAMS 32

static void measure_programs(struct report *report, struct efficiency_model *model)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH_ROW (report->run, ranks, rank) {
        if (!g_hash_table_add(seen, (void *)&rank->program) || g_hash_table_size(seen) > MAX_PROGRAMS)
            continue;
        struct efficiency program = measure(report, model->ranks, &rank->program);
        g_array_append_val(model->programs, program);
    }
    if (g_hash_table_size(seen) == 1 || g_hash_table_size(seen) > MAX_PROGRAMS)
        g_array_set_size(model->programs, 0);
}

static void *build(struct report *report)
{
    struct efficiency_model *model = g_new0(struct efficiency_model, 1);
    model->programs = g_array_new(FALSE, FALSE, sizeof(struct efficiency));
    model->ranks = g_array_new(FALSE, FALSE, sizeof(struct rank_time));
    model->threads = g_array_new(FALSE, FALSE, sizeof(struct thread_time));
    FOR_EACH_ROW (report->run, threads, row) {
        struct thread_time time = time_thread(report->run, row);
        g_array_append_val(model->threads, time);
    }
    if (report_facts(report)->has_hidden_waits)
        estimate_hidden_waits(report->run, model->threads);
    time_ranks(model, report->run);
    model->whole = measure(report, model->ranks, NULL);
    measure_programs(report, model);
    return model;
}

static void destroy(void *data)
{
    struct efficiency_model *model = data;
    g_array_unref(model->programs);
    g_array_unref(model->ranks);
    g_array_unref(model->threads);
    g_free(model);
}

const struct efficiency_model *report_efficiency(struct report *report)
{
    static const struct model_kind kind = {build, destroy};
    return report_model(report, &kind);
}

const char *efficiency_missing(const struct efficiency *efficiency, double figure, bool needs_mpi)
{
    if (needs_mpi && !efficiency->uses_mpi)
        return "the program made no MPI call";
    if (efficiency->basis == BASIS_UNAVAILABLE)
        return efficiency->uses_mpi ? "spot saw no time between MPI_Init and MPI_Finalize"
                                    : "no time was recorded";
    return isnan(figure) ? "spot did not see the parallel regions" : NULL;
}

double efficiency_gain(struct report *report, double saved_s)
{
    const struct efficiency *whole = &report_efficiency(report)->whole;
    double run_s = report_facts(report)->recorded_s - (whole->busiest ? whole->busiest->traced_s : 0);
    return saved_s / fmax(run_s, whole->span_s);
}
