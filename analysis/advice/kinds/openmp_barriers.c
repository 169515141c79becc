#include "analysis/advice/parallel_issue.h"
#include "analysis/base/slots.h"
#include "analysis/model/parallel/openmp.h"

/* A barrier costs from a fraction of a microsecond to, where threads sleep, some tens. After more work than
 * this a wait has another cause. */
#define MAX_PHASE_S 500e-6
/* Below this, unequal work is jitter that only fewer barriers can cure. */
#define TINY_PHASE_S 10e-6
#define MIN_LOSS 0.10
/* Fewer barriers than this cannot be told from the one-off cost of starting the threads. */
#define MIN_BARRIERS 100
/* Waking a sleeping thread takes longer than this; passing a barrier while spinning does not. */
#define SLEEPING_WAIT_S 10e-6
/* Some of the barriers are usually needed. */
#define REMOVABLE_SHARE 0.75

static const struct issue_kind kind;

static const struct issue_example example = {
    .c = {"#pragma omp parallel for\nfor (...) a[i] = ...;\n#pragma omp parallel for\nfor (...) b[i] = ...;",
          "#pragma omp parallel\n{\n  #pragma omp for schedule(static) nowait\n  for (...) a[i] = ...;\n"
          "  #pragma omp for schedule(static) nowait\n  for (...) b[i] = ...;\n}"},
    .fortran = {"!$omp parallel do\ndo ...\n!$omp parallel do\ndo ...",
                "!$omp parallel\n!$omp do schedule(static)\ndo ...\n!$omp end do nowait\n"
                "!$omp do schedule(static)\ndo ...\n!$omp end do nowait\n!$omp end parallel"},
};

/* The small regions of one function have one cure, so they are one issue. */
struct losses {
    double lost_s, time_s, work_s, entries, barriers, calls, gain;
    unsigned regions;
    const struct openmp_region *worst;
    double worst_s;
};

static uint64_t enclosing_function(const struct run *run, uint64_t region)
{
    uint64_t function = place_of_code(run, region).function_id;
    const struct functions_row *row = FIND_ROW(run, functions, .function = function);
    return row && row->parent ? row->parent : function;
}

static void add_region(struct losses *losses, const struct openmp_region *region)
{
    double lost_s = 0;
    FOR_EACH_PART (region->constructs, barrier) {
        const struct openmp_figures *figures = &barrier->figures;
        if (!construct_is_barrier(barrier->kind) || figures->work_s > MAX_PHASE_S * figures->entries)
            continue;
        lost_s +=
            figures->wait_s - (figures->work_s < TINY_PHASE_S * figures->entries ? 0 : figures->imbalance_s);
        losses->work_s += figures->work_s;
        losses->entries += figures->entries;
        *(barrier->kind == CONSTRUCT_BARRIER ? &losses->barriers : &losses->calls) += figures->calls;
    }
    /* Threads that leave a lock one by one also reach the barrier one by one. */
    lost_s -= region->figures.lock_s;
    if (lost_s <= 0)
        return;
    losses->regions++;
    losses->lost_s += lost_s;
    losses->time_s += region->figures.time_s;
    losses->gain += lost_s * region->share_per_s;
    if (lost_s > losses->worst_s) {
        losses->worst_s = lost_s;
        losses->worst = region;
    }
}

static void report_losses(struct report *report, struct issue_list *issues, const struct losses *losses)
{
    if (!losses->worst || losses->lost_s < MIN_LOSS * losses->time_s ||
        losses->barriers + losses->calls < MIN_BARRIERS)
        return;
    struct issue *issue = issue_add(issues, &kind, losses->gain * REMOVABLE_SHARE);
    parallel_issue_set_region(issue, report, losses->worst->code);
    g_autofree char *others = losses->regions > 1
                                  ? g_strdup_printf(" and %u more in the same function", losses->regions - 1)
                                  : g_strdup("");
    issue_add_evidence(
        issue,
        "In region %s%s, teams start %s times and pass %s further barriers, with only %s of work for a "
        "thread in between. Together the threads lose %s to that, which is %s of their time there.",
        losses->worst->label, others, AS_COUNT(losses->calls), AS_COUNT(losses->barriers),
        AS_SECONDS(losses->work_s / losses->entries), AS_SECONDS(losses->lost_s),
        AS_SHARE(losses->lost_s / losses->time_s));
    parallel_issue_doubt_waits(issue, report);
    if (losses->lost_s > SLEEPING_WAIT_S * losses->entries)
        issue_add_advice(issue,
                         "A wait takes %s, so the threads may be falling asleep: give each a core of its own "
                         "and set OMP_WAIT_POLICY=active.",
                         AS_SECONDS(losses->lost_s / losses->entries));
    if (losses->calls < losses->barriers) {
        issue_add_advice(
            issue, "Remove barriers: add nowait where the next loop reads only what the same thread wrote, "
                   "fuse neighbouring loops, or share out an outer loop instead.");
        return;
    }
    issue_add_advice(
        issue, "Open one region around the loops, or around the time step, and add nowait where the next "
               "loop reads only what the same thread wrote. Leave very small loops serial.");
    issue_add_example(issue, &example, 0);
}

static void find(struct report *report, struct issue_list *issues)
{
    const struct openmp_model *model = openmp_model(report);
    g_autoptr(GHashTable) by_function = slots_create();
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    FOR_EACH_IN (model->regions, const struct openmp_region, region) {
        uint64_t function = enclosing_function(report->run, region->code);
        bool is_new = !FIND_SLOT(by_function, function);
        struct losses *losses = SLOT(by_function, struct losses, function);
        if (is_new)
            g_ptr_array_add(all, losses);
        if (region->figures.threads > 1)
            add_region(losses, region);
    }
    FOR_EACH_IN (all, struct losses, losses)
        report_losses(report, issues, losses);
}

static const struct issue_kind kind = {
    .name = "openmp-barriers",
    .title = "Threads synchronise too often for the work in between",
    .class = CLASS_PARALLEL,
    .group = GROUP_PARALLEL,
    .explanation =
        "Starting a team or passing a barrier takes about a microsecond, more with many threads, and tens "
        "of microseconds if they have gone to sleep. Around a small loop that is more than the threads can "
        "win.\n\n"
        "spot takes the waiting at barriers and at a region's start and end, less what unequal work "
        "explains. It reports the regions of a function in which that is a tenth of the time and the work "
        "between barriers is under half a millisecond.\n\n"
        "Open one region around many loops. Two loops with schedule(static) and the same bounds give each "
        "thread the same iterations, so they need no barrier if each iteration reads only its own "
        "elements:\n\n"
        "    #pragma omp for schedule(static) nowait\n\n"
        "Otherwise fuse loops, share out an outer loop, or leave small ones serial with an if clause.",
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
