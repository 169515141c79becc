#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"

static const struct issue_example example = {
    .c = {"__builtin_prefetch(&a[i + 64]);\n"
          "use(a[i]);",
          "use(a[i]);"},
    .fortran = {"call mm_prefetch(a(i + 64), 1)\n"
                "call use(a(i))",
                "call use(a(i))"},
};

static const struct issue_kind kind = {
    .name = "prefetch-unnecessary",
    .title = "A prefetch asks for lines that are already there",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation = "A prefetch is an instruction like any other. It needs its address computed and a slot "
                   "among the loads, and it can keep the compiler from vectorising the loop. If its line is "
                   "in the cache already, all that buys nothing.\n\n"
                   "spot reports a prefetch that fetches a line less than one time in ten. That happens when "
                   "the data fits the cache, and when a loop prefetches for every element although a line "
                   "holds many. The fix saves instructions, not fetches.\n\n"
                   "Remove the prefetch. If the data does come from memory, prefetch once for each line; "
                   "along a simple stride the hardware does even that by itself.",
    .example = &example,
};

static void judge(struct finding *finding)
{
    double prefetches = 0;
    FOR_EACH_FLOW (finding, flow) {
        const struct access_group *group = flow->group;
        if (!flow_is_prefetch(flow) ||
            at_least_or_unknown(flow->traffic.fetches, USEFUL_PREFETCHES * group->prefetches))
            continue;
        prefetches += group->prefetches;
        /* Each takes a load's turn, and two instructions with its address. */
        const double *ns = finding->nests->prices->ns;
        finding_blame(finding, flow,
                      (struct relief){.throughput_ns = (group->prefetches - flow->traffic.fetches) *
                                                       fmax(ns[PRICE_LOAD], 2 * ns[PRICE_INSTRUCTION])});
    }
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    finding_rests_on(finding, issue, finding->lead->group->traced);
    issue_add_evidence(issue, "Of %s prefetches of %s, %s find their line already in %s.",
                       AS_COUNT(prefetches), wording_blamed_data(finding),
                       AS_SHARE(1 - finding->traffic.fetches / prefetches), finding->cache);
    issue_add_advice(issue, "Remove the prefetch.");
    if (finding->traffic.fetches > prefetches / finding->target->line_bytes * MOST)
        issue_add_advice(issue, "Or keep one for each line: one in %.0f of them.",
                         prefetches / finding->traffic.fetches);
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_PREFETCH, .levels = AT_NEAREST_LEVEL, .judge = judge);
