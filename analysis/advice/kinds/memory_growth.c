#include "analysis/advice/kinds/saved_time.h"
#include "analysis/model/calls/churn.h"
#include "analysis/model/footprint/growth.h"
#include "analysis/model/run/facts.h"

/* A holder that grows less than this beside the fastest is not the one to fix. */
#define NOTABLE_PACE 0.1

/* So that the issue has a place in the list even where the memory is never touched. */
#define LEAST_GAIN 1e-4

static const struct issue_kind kind;

static const struct issue_example freeing = {
    .c = {"for (step ...) {\n  double *work = malloc(n * sizeof *work);\n  ...\n}",
          "for (step ...) {\n  double *work = malloc(n * sizeof *work);\n  ...\n  free(work);\n}"},
    .fortran = {"real, pointer :: work(:)\nallocate (work(n))",
                "real, allocatable :: work(:)   ! freed on return\nallocate (work(n))"},
};

static void advise(struct issue *issue, const struct holder_name *name)
{
    if (name->holder == HOLDER_MPI) {
        issue_add_advice(
            issue, "Complete every request with MPI_Wait or MPI_Test, and free the communicators, groups and "
                   "datatypes that a step makes. Messages that are sent faster than they are received "
                   "pile up too.");
        return;
    }
    if (name->holder == HOLDER_STACKS) {
        issue_add_advice(
            issue, "Look for a recursion that never returns, alloca() in a loop, or threads that never end.");
        return;
    }
    issue_add_advice(
        issue, "If a step is done with this memory, free it there, or allocate it once before the loop. If "
               "it is a log or a cache, write it out or give it a bound.");
    if (issue_is_in_fortran(issue))
        issue_add_advice(issue, "An allocatable is freed when its procedure returns, but a pointer is not.");
}

static void add_issue(struct report *report, struct issue_list *issues, const struct growth *growth)
{
    const struct holder_name *name = growth->name;
    double gain = growth->resident_bytes_per_s / (growth->resident_bytes_per_s + CLEARING_BYTES_PER_S);
    struct issue *issue = issue_add(issues, &kind, MAX(gain, LEAST_GAIN));
    issue->basis = BASIS_MODELLED;
    if (name->code)
        issue_set_user_site(issue, report, user_site_of(report->run, name->code, name->path));
    issue_place_set(&issue->place, issue->place.loop, issue->place.function, *name->file ? name->file : NULL,
                    name->line);
    issue->object = g_strdup(name->object);
    g_autofree char *pace = growth_describe(growth);
    issue_add_evidence(issue, "The memory of %s %s. It went from %s to %s in %s.", name->phrase, pace,
                       AS_BYTES(growth->from_bytes), AS_BYTES(growth->to_bytes), AS_SECONDS(growth->seconds));
    if (report_facts(report)->size > 1)
        issue_add_evidence(issue,
                           "That is on rank %" G_GUINT64_FORMAT "; it grows on %u of the %" G_GUINT64_FORMAT
                           " ranks.",
                           growth->rank, growth->ranks, report_facts(report)->size);
    advise(issue, name);
    issue_add_own_line(issue, report, NULL);
}

static void find(struct report *report, struct issue_list *issues)
{
    const GPtrArray *growths = report_growths(report);
    FOR_EACH_IN (growths, const struct growth, growth)
        if (growth->bytes_per_s >= NOTABLE_PACE * ((const struct growth *)growths->pdata[0])->bytes_per_s)
            add_issue(report, issues, growth);
}

static const struct issue_kind kind = {
    .name = "memory-growth",
    .title = "Memory keeps growing",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .is_hazard = true,
    .explanation =
        "A program that keeps a little more at every step runs well in a test, and is killed hours into a "
        "long job. "
        "The memory may be lost, or it may sit in a list, a log or a cache that nothing empties.\n\n"
        "spot reads what each allocation site holds at 12 to 24 moments of the run. It reports a site if the "
        "part that "
        "is never given back rose in each of the last three quarters, and had not come to rest. Start-up, "
        "memory that "
        "comes and goes, and an array that grows once do not count. The gain is only the time of the page "
        "faults: what "
        "matters is that a longer run survives.\n\n"
        "Free what a step is done with, and put a bound on what is kept. --view memory shows what filled the "
        "peak.",
    .example = &freeing,
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
