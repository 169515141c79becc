#include "analysis/advice/prefetch.h"
#include "analysis/advice/returns.h"
#include "analysis/base/numbers.h"

static const struct issue_example example = {
    .c = {"__builtin_prefetch(&a[index[i + 1]]);", "__builtin_prefetch(&a[index[i + @N@]]);"},
    .fortran = {"call mm_prefetch(a(index(i + 1)), 1)", "call mm_prefetch(a(index(i + @N@)), 1)"},
};

static const struct issue_kind kind = {
    .name = "prefetch-too-close",
    .title = "A prefetch comes too late to help",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation =
        "A software prefetch starts a fetch without waiting for it. It helps only if the program has other "
        "work for as long as the line takes to arrive: about 90 ns from memory, which is hundreds of "
        "instructions. A prefetch for the next iteration of a short loop hides almost nothing.\n\n"
        "spot counts the accesses between each prefetch and the first use of its line, and converts them to "
        "time by the loop's work. It reports prefetches that do fetch lines, but lead by less than about "
        "half the latency. The fix saves waiting, not fetches.\n\n"
        "Prefetch further ahead: the latency divided by the time of one iteration. In a linked list, give "
        "each node a pointer to a node that far down the list.",
    .example = &example,
    .example_number = 32,
};

static void judge(struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow)
        if (flow_is_prefetch(flow) && flow_matters(flow) && flow->misses > 0)
            finding_blame(finding, flow, (struct relief){.misses = 1});
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    const struct group_flow *lead = finding->lead;
    finding_set_other(issue, lead->group->loop, &lead->group->prefetch.use);
    issue_add_evidence(issue,
                       "The prefetch brings %s lines of %s into %s, but %s uses each about %.1f iterations "
                       "later. That is about %.0f ns, and a line takes about %.0f ns to arrive.",
                       AS_COUNT(finding->traffic.fetches), wording_blamed_data(finding), finding->cache,
                       wording_place(finding, &lead->group->prefetch.use), prefetch_lead(lead),
                       prefetch_lead_ns(finding->nests, lead), prefetch_latency_ns(finding->nests, lead));
    long distance = prefetch_distance(finding->nests, lead);
    issue_add_advice(issue, "Prefetch %ld iterations ahead.", distance);
    wording_show(finding, issue, NULL, &example, distance);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_PREFETCH, .levels = AT_OUTER_LEVELS, .judge = judge);
