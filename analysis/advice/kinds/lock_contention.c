#include "analysis/advice/parallel_issue.h"
#include "analysis/advice/thresholds.h"
#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/cost/prices.h"
#include "analysis/model/parallel/openmp.h"
#include "analysis/model/run/facts.h"

#include <string.h>

/* The share of the run below which a lock or an atomic update is not worth restructuring for. */
#define MIN_GAIN 0.03
/* The same by the cost model, which leaves out cache misses and so overrates atomic updates. */
#define MIN_MODELLED_GAIN 0.1
/* A chunk or task with less work than this is too small for what it costs to hand out. */
#define SMALL_CHUNK_S 5e-6
/* An atomic update that nobody contends takes less than this. */
#define UNCONTENDED_ATOMIC_S 10e-9

static const struct issue_kind kind;

static const struct issue_example reduction = {
    .c = {"#pragma omp for\nfor (...) {\n  #pragma omp critical /* or atomic */\n  sum += ...;\n}",
          "#pragma omp for reduction(+ : sum)\nfor (...)\n  sum += ...;"},
    .fortran = {"!$omp do\ndo ...\n  !$omp critical ! or atomic\n  sum = sum + ...",
                "!$omp do reduction(+ : sum)\ndo ...\n  sum = sum + ..."},
};

static void advise_private_copies(struct issue *issue)
{
    issue_add_advice(issue, "Let each thread add up in a copy of its own and combine the copies once; a "
                            "reduction clause does that, for arrays too.");
}

static void report_lock(struct issue *issue, const struct openmp_part *lock,
                        const struct openmp_region *region)
{
    const struct openmp_figures *figures = &lock->figures;
    issue_add_evidence(issue, "Threads spend %s getting into this %s%s: %s times, for %s each.",
                       AS_SECONDS(figures->wait_s), openmp_construct_name(lock->kind),
                       lock->kind == CONSTRUCT_LOCK ? "" : " section", AS_COUNT(figures->calls),
                       AS_SECONDS(figures->wait_s / figures->calls));
    if (region->code)
        issue_add_evidence(issue, "That is %s of their time in region %s.",
                           AS_SHARE(figures->wait_s / region->figures.time_s), region->label);
    if (lock->kind == CONSTRUCT_ORDERED) {
        issue_add_advice(issue,
                         "Store each iteration's result and do the ordered part after the loop, or at least "
                         "use schedule(static, 1), so that neighbouring iterations run side by side.");
        return;
    }
    advise_private_copies(issue);
    issue_add_advice(issue, "Otherwise move work out of the guarded part, and guard unrelated data with "
                            "separate locks or named critical sections.");
    issue_add_example(issue, &reduction, 0);
}

static void report_scheduler(struct issue *issue, const struct openmp_part *part, double pieces)
{
    bool is_task = part->kind == CONSTRUCT_TASK;
    double piece_s = part->figures.work_s / pieces;
    issue_add_evidence(issue, "Threads spend %s in the runtime's queue for %s %s of only %s of work each.",
                       AS_SECONDS(part->figures.wait_s), AS_COUNT(pieces), is_task ? "tasks" : "chunks",
                       AS_SECONDS(piece_s));
    issue_add_advice(
        issue, "Make them at least %.0f times as large: %s.", ceil(2 * SMALL_CHUNK_S / piece_s),
        is_task ? "stop creating tasks below a size and call the function directly, or raise the grainsize"
                : "raise the chunk size of the schedule, or use schedule(guided)");
}

static void find_in_region(struct report *report, struct issue_list *issues,
                           const struct openmp_region *region)
{
    FOR_EACH_PART (region->constructs, part) {
        const struct openmp_figures *figures = &part->figures;
        double gain = figures->wait_s * region->share_per_s;
        double pieces = figures->chunks + figures->tasks;
        bool is_lock = construct_is_lock(part->kind) && figures->calls > 0;
        bool is_small = figures->work_s > 0 && figures->work_s < SMALL_CHUNK_S * pieces;
        if (gain < MIN_GAIN || !(is_lock || is_small))
            continue;
        struct issue *issue = issue_add(issues, &kind, gain);
        parallel_issue_set_code(issue, report, part->code);
        if (is_lock)
            report_lock(issue, part, region);
        else
            report_scheduler(issue, part, pieces);
        parallel_issue_doubt_waits(issue, report);
    }
}

/* What the atomic instructions of one loop nest, or the calls of a mutex there, cost. */
struct lock_cost {
    uint64_t code; /* the costliest */
    double code_s, time_s, samples, executions;
};

/* The outermost loop around the code, or else its function. */
static uint64_t nest_of_code(const struct run *run, uint64_t code)
{
    struct named_place place = place_of_code(run, code);
    const struct loops_row *loop = place.loop_id ? FIND_ROW(run, loops, .loop = place.loop_id) : NULL;
    for (const struct loops_row *parent;
         loop && (parent = FIND_ROW(run, loops, .loop = loop->parent)) && parent->depth < loop->depth;)
        loop = parent;
    return loop ? loop->loop : place.function_id;
}

static struct lock_cost *add_cost(GHashTable *costs, const struct run *run, uint64_t code, double time_s)
{
    struct lock_cost *cost = SLOT(costs, struct lock_cost, nest_of_code(run, code));
    cost->time_s += time_s;
    if (time_s > cost->code_s) {
        cost->code_s = time_s;
        cost->code = code;
    }
    return cost;
}

/* Maps the addresses whose samples belong to an atomic instruction to that instruction. The timer interrupts
 * after a slow instruction has finished, so its time lands on the next one. Lengths are not recorded, so that
 * is taken to be the busiest address within reach. */
static GHashTable *find_atomic_addresses(struct report *report)
{
    unsigned reach_bytes = report_facts(report)->processor->atomic_bytes;
    g_autoptr(GHashTable) times = slots_create();
    FOR_EACH_ROW (report->run, samples, sample)
        *SLOT(times, double, sample->code) += sample->time_ns / 1e9;
    GHashTable *atomics = slots_create();
    FOR_EACH_ROW (report->run, instructions, instruction) {
        if (!(instruction->traits & TRAIT_ATOMIC))
            continue;
        uint64_t next = instruction->code;
        double next_s = 0;
        for (uint64_t code = instruction->code + 1; code - instruction->code <= reach_bytes; code++) {
            const double *time_s = FIND_SLOT(times, code);
            if (time_s && *time_s > next_s) {
                next_s = *time_s;
                next = code;
            }
        }
        *SLOT(atomics, uint64_t, instruction->code) = instruction->code;
        *SLOT(atomics, uint64_t, next) = instruction->code;
    }
    return atomics;
}

/* NULL if the cost is too small. */
static struct issue *add_cost_issue(struct report *report, struct issue_list *issues,
                                    const struct lock_cost *cost)
{
    const struct run_facts *facts = report_facts(report);
    double gain = cost->time_s / ((double)facts->cores * facts->recorded_s);
    if (!isfinite(gain) || gain < MIN_GAIN)
        return NULL;
    struct issue *issue = issue_add(issues, &kind, gain);
    parallel_issue_set_code(issue, report, cost->code);
    return issue;
}

static void report_atomics(struct report *report, struct issue_list *issues, const struct lock_cost *cost)
{
    struct issue *issue = add_cost_issue(report, issues, cost);
    if (!issue)
        return;
    issue->basis = report_time_basis(report, cost->samples);
    issue_add_evidence(issue, "Threads spend %s in atomic updates here.", AS_SECONDS(cost->time_s));
    if (cost->executions > 0)
        issue_add_evidence(issue, "There are %s of them, at %s each%s.", AS_COUNT(cost->executions),
                           AS_SECONDS(cost->time_s / cost->executions),
                           cost->time_s > UNCONTENDED_ATOMIC_S * cost->executions
                               ? ", so their cache lines are moving between cores"
                               : "");
    advise_private_copies(issue);
    issue_add_example(issue, &reduction, 0);
}

static void find_atomics(struct report *report, struct issue_list *issues)
{
    const struct run *run = report->run;
    bool has_counts = !report_lacks_thread(report);
    g_autoptr(GHashTable) atomics = find_atomic_addresses(report);
    g_autoptr(GHashTable) costs = slots_create();
    FOR_EACH_ROW (run, samples, sample) {
        uint64_t atomic = *SLOT(atomics, uint64_t, sample->code);
        if (atomic && sample->activity == ACTIVITY_WORK && report_keeps(report, sample->rank, sample->thread))
            add_cost(costs, run, program_code_of(run, atomic, sample->path), sample->time_ns / 1e9)
                ->samples += sample->samples;
    }
    FOR_EACH_ROW (run, instructions, instruction)
        if (instruction->traits & TRAIT_ATOMIC && has_counts &&
            report_keeps(report, instruction->rank, instruction->thread))
            add_cost(costs, run, instruction->code, 0)->executions += instruction->executions;
    g_autoptr(GList) list = g_hash_table_get_values(costs);
    for (const GList *each = list; each; each = each->next)
        report_atomics(report, issues, each->data);
}

/* Tracing hides the time of an atomic update, so in full mode the instructions are weighed instead. */
static void model_atomics(struct report *report, struct issue_list *issues)
{
    if (report_lacks_thread(report))
        return;
    g_autoptr(GHashTable) costs = slots_create();
    const double *ns = report_prices(report)->ns;
    double all_s = 0;
    FOR_EACH_ROW (report->run, instructions, instruction) {
        if (!report_keeps(report, instruction->rank, instruction->thread))
            continue;
        all_s += instruction->instructions * ns[PRICE_INSTRUCTION] / 1e9;
        if (!(instruction->traits & TRAIT_ATOMIC))
            continue;
        double time_s = instruction->executions * ns[PRICE_ATOMIC] / 1e9;
        all_s += time_s;
        add_cost(costs, report->run, instruction->code, time_s)->executions += instruction->executions;
    }
    g_autoptr(GList) list = g_hash_table_get_values(costs);
    for (const GList *each = list; each; each = each->next) {
        const struct lock_cost *cost = each->data;
        struct named_place place = place_of_code(report->run, cost->code);
        if (below_or_unknown(cost->time_s, MIN_MODELLED_GAIN * all_s) || place_is_in_libc(&place))
            continue;
        struct issue *issue = issue_add(issues, &kind, cost->time_s / all_s);
        parallel_issue_set_code(issue, report, cost->code);
        issue->basis = BASIS_MODELLED;
        issue_add_evidence(issue,
                           "Threads make %s atomic updates here, and each takes about %s even uncontended.",
                           AS_COUNT(cost->executions), AS_SECONDS(ns[PRICE_ATOMIC] / 1e9));
        advise_private_copies(issue);
        issue_add_example(issue, &reduction, 0);
    }
}

static bool is_mutex_call(const struct run *run, uint64_t code)
{
    const char *function = place_of_code(run, code).function;
    return strstr(function, "pthread_mutex_") || strstr(function, "pthread_rwlock_");
}

static void find_mutexes(struct report *report, struct issue_list *issues)
{
    const struct run *run = report->run;
    g_autoptr(GHashTable) costs = slots_create();
    FOR_EACH_ROW (run, waits, wait)
        if (wait->activity == ACTIVITY_WORK && report_keeps(report, wait->rank, wait->thread) &&
            is_mutex_call(run, wait->code))
            add_cost(costs, run, program_code_of(run, wait->code, wait->path), wait->blocked_ns / 1e9);
    g_autoptr(GList) list = g_hash_table_get_values(costs);
    for (const GList *each = list; each; each = each->next) {
        const struct lock_cost *cost = each->data;
        struct issue *issue = add_cost_issue(report, issues, cost);
        if (!issue)
            continue;
        issue_add_evidence(issue, "Threads sleep for %s on a mutex here.", AS_SECONDS(cost->time_s));
        issue_add_advice(issue, "Hold it for less work, split the data so that each part has its own mutex, "
                                "or let each thread collect results by itself and combine them once.");
    }
}

static void find(struct report *report, struct issue_list *issues)
{
    const struct openmp_model *model = openmp_model(report);
    if (report_facts(report)->threads < 2)
        return;
    FOR_EACH_IN (model->regions, struct openmp_region, region)
        find_in_region(report, issues, region);
    if (report_facts(report)->mode == MODE_FULL)
        model_atomics(report, issues);
    else
        find_atomics(report, issues);
    find_mutexes(report, issues);
}

static const struct issue_kind kind = {
    .name = "lock-contention",
    .title = "Threads queue for a lock or an atomic update",
    .class = CLASS_PARALLEL,
    .group = GROUP_PARALLEL,
    .explanation =
        "One thread at a time passes a lock, a critical section or an atomic update of one address, and each "
        "pass moves a cache line between cores. The queue of a dynamic schedule or of tasks is such a lock "
        "too.\n\n"
        "spot times each wait for an OpenMP lock, critical or ordered section, chunk or task, and for a "
        "POSIX mutex. For atomic instructions it takes the time samples that fall on them or just after; "
        "finding those needs the translator, so not SPOT_MODE=time.\n\n"
        "Let each thread work on a copy of its own, and combine the copies once:\n\n"
        "    #pragma omp for reduction(+ : force[:n])\n\n"
        "Otherwise do less inside the lock, or use several locks. Make small chunks and tasks larger.",
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
