#include "analysis/advice/parallel_issue.h"
#include "analysis/model/parallel/openmp.h"

/* Threads with equal work still finish a few percent apart, through caches, clocks and the system. */
#define MIN_IMBALANCE 0.10
/* Chunks of less work than this cost more to hand out than balancing them wins. */
#define MIN_PHASE_S 10e-6
/* An imbalance of which this much shows in the threads' totals always hits the same threads. */
#define STEADY_SHARE 0.5

static const struct issue_kind kind;

static const struct issue_example example = {
    .c = {"#pragma omp for", "#pragma omp for schedule(dynamic, @N@)"},
    .fortran = {"!$omp do", "!$omp do schedule(dynamic, @N@)"},
};

/* A thread that loses its CPU or waits in MPI holds the others up too, but no schedule of the work is to
 * blame for that. */
static double avoidable_s(const struct openmp_model *model, const struct openmp_figures *figures,
                          double threads)
{
    double varying_s = figures->imbalance_s - figures->steady_s;
    double preempted_s = model->preempted * figures->work_s * (threads - 1);
    return figures->steady_s + fmax(varying_s - preempted_s, 0) - figures->single_s - figures->mpi_wait_s;
}

static void advise(struct issue *issue, const struct openmp_figures *figures)
{
    if (figures->tasks > figures->calls) {
        issue_add_advice(issue,
                         "The region runs tasks, but too few or too unequal ones to keep all threads busy. "
                         "Split the largest tasks, and create the long ones first.");
    } else if (figures->chunks > figures->entries) {
        issue_add_advice(
            issue, "The work is already handed out in chunks, but the last ones are too large. Make the "
                   "chunks smaller, start with the costly iterations, or add collapse(2) if the loop has "
                   "few iterations for this many threads.");
    } else {
        issue_add_advice(
            issue, "Hand the iterations out as threads become free, in chunks of some microseconds of "
                   "work. Where their cost rises steadily, as in a triangular loop, schedule(static, 1) "
                   "does the same for free. With few iterations for each thread, add collapse(2).");
        issue_add_example(issue, &example, 16);
    }
}

static void examine(struct report *report, struct issue_list *issues, const struct openmp_region *region)
{
    const struct openmp_figures *figures = &region->figures;
    const struct openmp_part *worst = NULL;
    double lost_s = 0, worst_s = 0;
    FOR_EACH_PART (region->constructs, barrier) {
        double own_s = avoidable_s(openmp_model(report), &barrier->figures, figures->threads);
        if (own_s <= 0 || barrier->figures.work_s < MIN_PHASE_S * barrier->figures.entries)
            continue;
        lost_s += own_s;
        if (own_s > worst_s) {
            worst_s = own_s;
            worst = barrier;
        }
    }
    if (!worst || lost_s < MIN_IMBALANCE * (figures->work_s + figures->imbalance_s))
        return;
    struct issue *issue = issue_add(issues, &kind, lost_s * region->share_per_s);
    parallel_issue_set_region(issue, report, region->code);
    issue_add_evidence(
        issue,
        "The %.0f threads of region %s have unequal work: together they wait %s for the slowest, "
        "which is %s of their time in it.",
        figures->threads, region->label, AS_SECONDS(lost_s), AS_SHARE(lost_s / figures->time_s));
    struct named_place place = place_of_code(report->run, worst->code);
    g_autofree char *where = place_describe(&place);
    if (worst->kind == CONSTRUCT_BARRIER)
        issue_add_evidence(issue, "Most of that is at the barrier in %s.", where);
    issue_add_evidence(issue, "%s",
                       figures->steady_s >= STEADY_SHARE * figures->imbalance_s
                           ? "The same threads are slow each time; --view openmp --by thread names them."
                           : "Which thread is slow changes from one time to the next.");
    parallel_issue_doubt_waits(issue, report);
    advise(issue, figures);
}

static void find(struct report *report, struct issue_list *issues)
{
    const struct openmp_model *model = openmp_model(report);
    FOR_EACH_IN (model->regions, struct openmp_region, region)
        examine(report, issues, region);
}

static const struct issue_kind kind = {
    .name = "openmp-imbalance",
    .title = "Threads wait for one that has more work",
    .class = CLASS_PARALLEL,
    .group = GROUP_PARALLEL,
    .explanation =
        "A barrier lets no thread on until the last has arrived, and every parallel region and worksharing "
        "loop ends in one. By default a loop gives each thread the same number of iterations, whatever "
        "they cost.\n\n"
        "spot times each thread's work between two barriers. The imbalance is the longest of those times "
        "less each thread's own. It is reported when it takes a tenth of a region's time, after leaving "
        "out what a single construct or the loss of a CPU explains.\n\n"
        "Hand out iterations as threads become free:\n\n"
        "    #pragma omp for schedule(dynamic, 16)\n\n"
        "Use schedule(static, 1) where the cost grows steadily, collapse(2) where there are few "
        "iterations, and nowait where the next loop does not need this one's results.",
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
