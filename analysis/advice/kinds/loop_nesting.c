#include "analysis/advice/crossing.h"

static const struct issue_example example = {
    .c = {"for (j = 0; j < m; j++)\n"
          "    for (i = 0; i < n; i++) use(a[i][j]);",
          "for (i = 0; i < n; i++)\n"
          "    for (j = 0; j < m; j++) use(a[i][j]);"},
    .fortran = {"do i = 1, n\n"
                "  do j = 1, m; call use(a(i, j))",
                "do j = 1, m\n"
                "  do i = 1, n; call use(a(i, j))"},
};

static const struct issue_kind kind = {
    .name = "loop-nesting",
    .title = "The loops are nested the wrong way round",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "An array with several indices lies in memory row after row in C, and column after column in "
        "Fortran. If the inner loop runs over another index, each access lands in a different cache "
        "line. When the outer loop comes back for the next element of that line, the line is gone, so "
        "it is fetched once for every element.\n\n"
        "spot reports an inner loop that steps across lines while a loop around it steps along them, if "
        "the lines are evicted in between and no other array would suffer from the opposite order. The "
        "saving is the fetches beyond one for each line.\n\n"
        "Interchange the two loops, so that the innermost one runs over the last index in C or the "
        "first in Fortran. A sum that the inner loop kept in a scalar becomes an array of sums. If "
        "dependences forbid the interchange, transpose the array.",
    .example = &example,
};

/* A flow that repeats one column while the outer loop walks along rows stands still after the interchange. */
static void blame_repeated_columns(struct finding *finding, const struct crossing *crossing)
{
    struct group_flow *lead = finding->lead;
    FOR_EACH_FLOW (finding, flow)
        if (!flow->has_cause && flow->group->loop == lead->group->loop && crossing->level > 0 &&
            group_stands_still(flow->group, crossing->level) &&
            traffic_fetch_utilization(&flow->traffic) < POOR_UTILIZATION)
            finding_blame(finding, flow,
                          (struct relief){.fetches = 1, .writebacks = 1, .is_cause = true, .reorders = true});
    finding->lead = lead;
}

static void judge(struct finding *finding)
{
    struct crossing crossing;
    FOR_EACH_FLOW (finding, flow)
        if (flow_matters(flow) && crossing_wastes_lines(finding, flow, &crossing) &&
            !crossing_interchange_victim(finding, flow, &crossing))
            finding_blame(finding, flow,
                          (struct relief){.fetches = crossing.wasted,
                                          .writebacks = crossing.wasted,
                                          .misses = 1,
                                          .is_cause = true,
                                          .reorders = true});
    if (!finding->lead || !crossing_wastes_lines(finding, finding->lead, &crossing))
        return;
    blame_repeated_columns(finding, &crossing);
    struct issue *issue = finding_issue(finding);
    crossing_describe(finding, issue, finding->lead, &crossing);
    const char *inner = finding_loop(finding, crossing_inner_loop(finding, finding->lead->group));
    if (crossing.along) {
        finding_set_other(issue, crossing.along, &crossing.along->place);
        issue_add_advice(issue, "Interchange %s and %s, so that the latter is innermost.", inner,
                         finding_loop(finding, crossing.along));
    } else {
        issue_add_advice(
            issue,
            "Move the loop that picks the next element of each line inside %s, or transpose the array.",
            inner);
    }
    issue_add_example(issue, &example, 0);
}

REGISTER_CACHE_RULE(kind, .stage = STAGE_NESTING, .levels = AT_EVERY_LEVEL, .judge = judge);
