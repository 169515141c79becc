#include "analysis/advice/issue.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/placement.h"
#include "common/arrays.h"

#include <math.h>

/* Threads that take turns on a CPU without holding each other up this much do no harm. */
#define MIN_PREEMPTED_SHARE 0.05
/* Two hardware threads of one core do about 1.3 times the work of one, so a core each saves this much. */
#define SHARED_CORE_LOSS 0.3
#define MIN_BUSY_SHARE 0.5

static const struct issue_kind kind;

static void advise_binding(struct issue *issue, const struct run_facts *facts)
{
    if (facts->uses_mpi) {
        issue_add_advice(
            issue,
            "Give each rank as many cores as it has threads; by default mpirun may bind a whole rank to "
            "one core.\n    mpirun --map-by slot:PE=%" G_GUINT64_FORMAT " --bind-to core ...\n"
            "    srun --cpus-per-task=%" G_GUINT64_FORMAT " --hint=nomultithread ...\n",
            facts->threads, facts->threads);
    } else {
        issue_add_advice(issue,
                         "Widen the binding that taskset, numactl, srun --cpus-per-task or OMP_PLACES sets.");
    }
    issue_add_advice(issue,
                     "Then set OMP_PLACES=cores and OMP_PROC_BIND=close, so that each thread keeps its own.");
}

static void describe(struct issue *issue, struct report *report, const struct crowd *crowd)
{
    issue_add_evidence(issue, "On %s, %u threads run on %u core%s (CPU%s %s); the node has %u.", crowd->host,
                       crowd->threads, crowd->cores, crowd->cores == 1 ? "" : "s",
                       crowd->cpus == 1 ? "" : "s", crowd->cpu_list, crowd->node_cores);
    if (crowd->threads > crowd->cpus) {
        issue_add_evidence(issue, "Each waits for a CPU for %s, which is %s of the run.",
                           AS_SECONDS(crowd->preempted_s / crowd->threads),
                           AS_SHARE(crowd->preempted_s / crowd->wall_s));
    } else {
        issue->basis = BASIS_MODELLED;
        issue_add_evidence(issue,
                           "They share cores as hardware threads while the run leaves %u cores unused.",
                           crowd->unused_cores);
    }
    if (crowd->unused_cores > 0 || crowd->node_threads <= crowd->node_cores)
        advise_binding(issue, report_facts(report));
    else
        issue_add_advice(
            issue,
            "The run has %u threads on this node. Lower OMP_NUM_THREADS or the number of ranks until "
            "their product is at most %u, or ask for more nodes; the gain is for a core each. Libraries "
            "such as OpenBLAS start threads of their own (OPENBLAS_NUM_THREADS).",
            crowd->node_threads, crowd->node_cores);
}

static double loss_of(struct report *report, const struct crowd *crowd)
{
    if (crowd->wall_s <= 0)
        return 0;
    double preempted = crowd->preempted_s / crowd->wall_s;
    /* Starting MPI can take most of a trial run, and says nothing of how its threads get on. */
    double working_s = fmin(crowd->wall_s, crowd->threads * report_efficiency(report)->whole.span_s);
    if (crowd->threads > crowd->cpus)
        return crowd->preempted_s >= MIN_PREEMPTED_SHARE * (working_s > 0 ? working_s : crowd->wall_s)
                   ? preempted
                   : 0;
    double busy = crowd->cpu_s / crowd->wall_s;
    bool has_room = crowd->unused_cores >= crowd->threads - crowd->cores;
    return has_room && busy >= MIN_BUSY_SHARE ? SHARED_CORE_LOSS * busy : 0;
}

/* One launch line places all ranks, so there is one issue, for the worst crowd. */
static void find(struct report *report, struct issue_list *issues)
{
    g_autoptr(GPtrArray) crowds = placement_find_crowds(report);
    const struct crowd *worst = NULL;
    FOR_EACH_IN (crowds, struct crowd, crowd)
        if (loss_of(report, crowd) > (worst ? loss_of(report, worst) : 0))
            worst = crowd;
    if (worst)
        describe(issue_add(issues, &kind, loss_of(report, worst)), report, worst);
}

static const struct issue_kind kind = {
    .name = "oversubscription",
    .title = "More threads than cores to run them on",
    .class = CLASS_PARALLEL,
    .group = GROUP_PARALLEL,
    .explanation =
        "Threads that share a core take turns, and one that spins at a barrier keeps the core from the "
        "thread that it waits for. Often the cores are there but the binding is wrong: mpirun binds each "
        "rank to one core by default when there are few ranks, and all of the rank's OpenMP threads "
        "inherit that.\n\n"
        "spot compares the CPUs that each working thread may run on with the node's topology, over all "
        "ranks of a node. The cost is the time in which the threads were ready but had no CPU. For threads "
        "that share a core as hardware threads while other cores are unused, it is an estimate.\n\n"
        "Give each rank a core for each thread:\n\n"
        "    mpirun --map-by slot:PE=$OMP_NUM_THREADS --bind-to core ./app\n"
        "    srun --cpus-per-task=$OMP_NUM_THREADS ./app\n\n"
        "Keep ranks times threads within the node's cores.",
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
