#include "analysis/model/cost/verdict.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/side_times.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "common/arrays.h"

#define MIN_RUN_SAMPLES 100 /* with fewer, a run has no times to go by */
#define MIN_LOOP_SAMPLES 8
#define STRAYING_SAMPLES 0.1 /* of an inner loop's, that may land in the loop around it */
#define SHORT_RUN_INSTRUCTIONS 200

static const enum limit limit_of_term[TERM_COUNT] = {
    [TERM_THROUGHPUT] = LIMIT_THROUGHPUT,
    [TERM_DIVIDES] = LIMIT_DIVIDES,
    [TERM_CHAIN] = LIMIT_CHAIN,
    [TERM_STREAMS + FROM_L2] = LIMIT_BANDWIDTH + FROM_L2,
    [TERM_STREAMS + FROM_L3] = LIMIT_BANDWIDTH + FROM_L3,
    [TERM_STREAMS + FROM_MEMORY] = LIMIT_BANDWIDTH + FROM_MEMORY,
    [TERM_MISSES + FROM_L2] = LIMIT_LATENCY,
    [TERM_MISSES + FROM_L3] = LIMIT_LATENCY,
    [TERM_MISSES + FROM_MEMORY] = LIMIT_LATENCY,
    [TERM_CHASES] = LIMIT_LATENCY,
    [TERM_TLB] = LIMIT_TLB,
    [TERM_CONFLICTS] = LIMIT_CONFLICTS,
    [TERM_ALIASING] = LIMIT_CONFLICTS,
    [TERM_SHARING] = LIMIT_SHARING,
    [TERM_SUBNORMALS] = LIMIT_SUBNORMALS,
    [TERM_BRANCHES] = LIMIT_UNKNOWN,
};

bool report_is_timed(struct report *report)
{
    const struct run_facts *facts = report_facts(report);
    return facts->mode != MODE_FULL && facts->samples >= MIN_RUN_SAMPLES;
}

double loop_own_ns(struct report *report, const struct program_loop *loop)
{
    return 1e9 * fmax(loop->work.time_s - or_else(side_times_of(report, loop->code).kernel_s, 0), 0);
}

double work_time_error(const struct code_work *work)
{
    double count_error =
        share_or_zero(hypot(work->accesses_error.scatter, work->accesses_error.doubt), work->accesses);
    return hypot(1 / sqrt(fmax(work->samples, 1)), or_else(count_error, 0));
}

struct prices prices_for_threads(struct report *report, double threads)
{
    const struct run_facts *facts = report_facts(report);
    return prices_on_cores(report, threads * (double)facts->ranks / (double)MAX(facts->nodes, 1));
}

struct thread_shares {
    double time_ns, busiest_ns;
};

static void *share_loops_among_threads(struct report *report)
{
    GHashTable *loops = slots_create();
    g_autoptr(GHashTable) thread_times = slots_create();
    FOR_EACH_ROW (report->run, samples, sample) {
        if (sample->activity != ACTIVITY_WORK)
            continue;
        uintptr_t loop = (uintptr_t)memory_loop_of_code(report_memory(report), sample->code);
        struct thread_shares *shares = SLOT(loops, struct thread_shares, loop);
        shares->time_ns += (double)sample->time_ns;
        shares->busiest_ns = fmax(shares->busiest_ns, *SLOT(thread_times, double, loop, sample->thread) +=
                                                      (double)sample->time_ns);
    }
    return loops;
}

/* Those of a rank that run it. */
static double loop_threads(struct report *report, const struct program_loop *loop)
{
    static const struct model_kind kind = {share_loops_among_threads, (GDestroyNotify)g_hash_table_unref};
    const struct thread_shares *shares =
        SLOT(report_model(report, &kind), struct thread_shares, (uintptr_t)loop);
    return or_else(share_of(shares->time_ns, shares->busiest_ns), 1);
}

/* The bandwidths of all levels are one path, and so are misses and the translations that they wait for. */
static double family_share(const struct verdict *verdict, enum limit limit)
{
    const double *shares = verdict->shares;
    if (limit >= LIMIT_BANDWIDTH && limit < LIMIT_LATENCY)
        return shares[LIMIT_BANDWIDTH + FROM_L2] + shares[LIMIT_BANDWIDTH + FROM_L3] +
               shares[LIMIT_BANDWIDTH + FROM_MEMORY];
    return limit == LIMIT_LATENCY || limit == LIMIT_TLB ? shares[LIMIT_LATENCY] + shares[LIMIT_TLB]
                                                        : shares[limit];
}

static void choose_bound(struct verdict *verdict)
{
    enum limit largest = LIMIT_THROUGHPUT;
    verdict->explained = 0;
    for (enum limit limit = LIMIT_THROUGHPUT; limit < LIMIT_COUNT; limit++) {
        int order = compare_rising(family_share(verdict, limit), family_share(verdict, largest));
        if (order > 0 || (order == 0 && verdict->shares[limit] > verdict->shares[largest]))
            largest = limit;
        verdict->explained += verdict->shares[limit];
    }
    verdict->bound = verdict->explained >= MIN_EXPLAINED ? largest : LIMIT_UNKNOWN;
}

struct verdict verdict_from_fit(const struct time_fit *fit)
{
    struct terms shares = time_fit_shares(fit);
    struct verdict verdict = {.branch_share = shares.ns[TERM_BRANCHES]};
    for (int term = 0; term < TERM_COUNT; term++)
        verdict.shares[limit_of_term[term]] += term == TERM_BRANCHES ? 0 : shares.ns[term];
    choose_bound(&verdict);
    return verdict;
}

static bool has_short_runs(const struct program_loop *loop)
{
    return loop->parent && loop->children->len == 0 &&
           loop->work.instructions < SHORT_RUN_INSTRUCTIONS * loop->parent->work.most_executions;
}

/* Loops that are judged together. */
struct judged_loops {
    struct cost_levels levels;
    struct code_work work;
    struct demands demands;
    double own_ns, calls_s, io_s;
    const struct program_loop *lead;
};

static void add_loop(struct judged_loops *sum, struct report *report, const struct program_loop *loop)
{
    struct side_times side = side_times_of(report, loop->code);
    work_add(&sum->work, &loop->work);
    sum->own_ns += loop_own_ns(report, loop);
    sum->calls_s += or_else(side.math_s + side.allocator_s + side.copy_s + side.other_s, 0);
    sum->io_s += side.io_s;
    if (!sum->lead || loop->work.time_s > sum->lead->work.time_s)
        sum->lead = loop;
    demands_add_core(&sum->demands, report, loop, 1);
    FOR_EACH_IN (loop->groups, const struct access_group, group)
        demands_add_group(&sum->demands, report, group, &sum->levels);
    FOR_EACH_IN (loop->children, const struct program_loop, inner)
        if (has_short_runs(inner))
            add_loop(sum, report, inner);
}

static struct verdict judge(struct report *report, const struct program_loop *loop)
{
    struct judged_loops sum = {.levels = cost_levels_of(report, false)};
    add_loop(&sum, report, loop);
    const struct run_facts *facts = report_facts(report);
    double time_s = sum.work.time_s + sum.calls_s + sum.io_s;
    if (time_s < MIN_LOOP_SAMPLES * facts->sampled_s / facts->samples)
        return (struct verdict){0};
    struct prices prices = prices_for_threads(report, loop_threads(report, sum.lead));
    struct terms terms = demands_terms(&sum.demands, &sum.levels, &prices);
    struct time_fit *fit = time_fit_create(&terms, &prices, sum.own_ns, work_time_error(&sum.work));
    struct verdict verdict = verdict_from_fit(fit);
    time_fit_destroy(fit);
    verdict.time_s = time_s;
    verdict.own_s = sum.own_ns / 1e9;
    verdict.demands = sum.demands;
    verdict.lead = sum.lead;
    verdict.prices = prices;
    for (enum limit limit = 0; limit < LIMIT_COUNT; limit++)
        verdict.shares[limit] *= verdict.own_s / time_s;
    verdict.branch_share *= verdict.own_s / time_s;
    verdict.shares[LIMIT_KERNEL] = (sum.work.time_s - verdict.own_s) / time_s;
    verdict.shares[LIMIT_CALLS] = sum.calls_s / time_s;
    verdict.shares[LIMIT_IO] = sum.io_s / time_s;
    choose_bound(&verdict);
    return verdict;
}

static void *create_verdicts(G_GNUC_UNUSED struct report *report)
{
    return slots_create();
}

const struct verdict *verdict_of(struct report *report, const struct program_loop *loop)
{
    static const struct model_kind kind = {create_verdicts, (GDestroyNotify)g_hash_table_unref};
    if (!report_is_timed(report) || report_memory(report)->no_counts ||
        place_of_code(report->run, loop->code).module_kind == MODULE_SPOT)
        return NULL;
    GHashTable *verdicts = report_model(report, &kind);
    loop = has_short_runs(loop) ? loop->parent : loop;
    struct verdict *verdict = FIND_SLOT(verdicts, (uintptr_t)loop);
    if (!verdict)
        *(verdict = SLOT(verdicts, struct verdict, (uintptr_t)loop)) = judge(report, loop);
    /* An inner loop's last misses end after it. */
    FOR_EACH_IN (loop->children, const struct program_loop, inner)
        if (verdict->lead && verdict->bound == LIMIT_UNKNOWN &&
            verdict->time_s < STRAYING_SAMPLES * inner->work.time_s && !has_short_runs(inner))
            return verdict_of(report, inner);
    return verdict->lead ? verdict : NULL;
}

double verdict_memory_share(const struct verdict *verdict)
{
    double share = 0;
    for (enum limit limit = LIMIT_BANDWIDTH; limit <= LIMIT_SHARING; limit++)
        share += verdict->shares[limit];
    return share;
}

double verdicts_memory_share(struct report *report)
{
    double memory_s = 0, explained_s = 0;
    FOR_EACH_IN (report_memory(report)->loops, const struct program_loop, loop) {
        const struct verdict *verdict = verdict_of(report, loop);
        if (verdict && verdict->lead == loop && verdict->bound != LIMIT_UNKNOWN) {
            memory_s += verdict_memory_share(verdict) * verdict->time_s;
            explained_s += verdict->own_s;
        }
    }
    double all_s = report_memory(report)->work.time_s;
    return explained_s >= MIN_EXPLAINED * all_s ? share_of(memory_s, all_s) : NAN;
}
