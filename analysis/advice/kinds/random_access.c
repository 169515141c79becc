#include "analysis/advice/prefetch.h"
#include "analysis/advice/returns.h"

#include <math.h>

static const struct issue_example chasing = {
    .c = {"for (p = head; p; p = p->next) use(p);", "for (i = 0; i < n; i++) use(&items[i]);"},
    .fortran = {"do while (associated(p)); call use(p); p => p%next", "do i = 1, n; call use(items(i))"},
};

static const struct issue_example indexing = {
    .c = {"for (i = 0; i < n; i++) use(a[index[i]]);",
          "sort(index, n);   /* or renumber a, once for many sweeps */\n"
          "for (i = 0; i < n; i++) use(a[index[i]]);"},
    .fortran = {"do i = 1, n; call use(a(index(i)))",
                "call sort(index)   ! or renumber a, once for many sweeps\n"
                "do i = 1, n; call use(a(index(i)))"},
};

static const struct issue_kind kind = {
    .name = "random-access",
    .title = "Accesses jump about and miss the cache",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation =
        "Hardware hides the delay of memory by fetching ahead, but only along regular strides. Accesses in "
        "no order wait for each line, and then use little of it. Following pointers is the worst case: the "
        "next address is known only when the last line has arrived, so the waits cannot even overlap.\n\n"
        "spot reports instructions that have no stride and often miss. It tells pointer chasing, where a "
        "loaded value is the next address, from indexing, where addresses come from another array or a "
        "computation. The saving is what the same bytes would need if they lay side by side in the order of "
        "use.\n\n"
        "Replace lists and trees by arrays, or allocate their nodes from a pool in the order of traversal. "
        "Sort indices, or renumber the data so that neighbours in the problem are neighbours in memory: by "
        "cell, along a space-filling curve, or by reverse Cuthill-McKee. If the order is random by design, "
        "sort batches of accesses by address range, or prefetch.",
    .example = &chasing,
    .other_examples = {&indexing},
};

static bool misses_at_random(const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    bool has_short_runs = group->pattern == PATTERN_STRIDED && isnan(group->strides[1].bytes) &&
                          !group->strides[0].trips_is_lower_bound && group->regular_share < MOST &&
                          (group->strides[0].trips <= CHANCE_TRIPS ||
                           fabs(group->strides[0].bytes) * group->strides[0].trips <= RECORD_BYTES);
    return !flow->has_cause && !flow->is_reordered && (group_is_irregular(flow->group) || has_short_runs) &&
           flow_matters(flow) && traffic_miss_ratio(&flow->traffic) > RANDOM_MISS_RATIO;
}

static bool writes_in_order(const struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow)
        if (flow->group->writes > 0 && flow_matters(flow) && !g_ptr_array_find(finding->flows, flow, NULL))
            return true;
    return false;
}

/* Renumbering orders only the first use of each element, and sorting all; but it would scatter what the loop
 * writes in order. */
static void advise_on_indexing(struct finding *finding, struct issue *issue)
{
    const char *data = wording_data(finding, finding->lead->group);
    bool sorts_first = !writes_in_order(finding) && finding->lead->group->writes > 0;
    if (!sorts_first)
        issue_add_advice(
            issue,
            "Renumber the elements of %s once, in the order in which this loop first uses them, so that "
            "consecutive accesses are neighbours.",
            data);
    issue_add_advice(issue,
                     "If no trip needs another's result or the next random number, %ssort the trips by the "
                     "index%s; that changes the rounding of sums. "
                     "For indices that are new each time, group a batch of trips by ranges of %s instead.",
                     sorts_first ? "" : "also ",
                     sorts_first ? ", so that consecutive accesses are neighbours"
                                 : " where elements are used several times",
                     AS_BYTES(BLOCK_FILL * finding->target->bytes));
    issue_add_advice(
        issue, "If the order must stay, %sprefetch %ld iterations ahead.",
        sorts_first
            ? wording_keep(finding, "renumber the elements of %s in the order of their first use, or ", data)
            : "",
        prefetch_distance(finding->nests, finding->lead));
}

static void judge(struct finding *finding)
{
    bool has_random = false;
    FOR_EACH_FLOW (finding, flow)
        has_random |= misses_at_random(flow);
    /* The small blocks that a table leads to are met in its order. */
    FOR_EACH_FLOW (finding, flow)
        if (misses_at_random(flow) ||
            (has_random && !flow->has_cause && flow->group->object->kind == OBJECT_OTHER &&
             flow->miss_kind == MISS_SCATTERED && flow_matters(flow))) {
            double unused = 1 - traffic_fetch_utilization(&flow->traffic);
            finding_blame(finding, flow,
                          (struct relief){.fetches = unused,
                                          .writebacks = unused,
                                          .misses = 1,
                                          .is_cause = true,
                                          .reorders = true});
        }
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    bool chases = finding->nest->chases_pointers;
    finding->chance = chases ? 1 : RENUMBERING_CHANCE;
    finding_edits_data(finding, issue);
    issue_add_evidence(issue,
                       "%s %s in no regular order: %s of %s accesses miss %s, and %s of each line is used.",
                       chases ? "The code is chasing pointers through" : "The code is indexing",
                       wording_blamed_data(finding), AS_SHARE(traffic_miss_ratio(&finding->traffic)),
                       AS_COUNT(finding->traffic.accesses), finding->cache,
                       AS_SHARE(traffic_fetch_utilization(&finding->traffic)));
    if (chases) {
        issue_add_evidence(issue,
                           "Each address comes from the load before it, so the misses cannot overlap.");
        issue_add_advice(issue, "Use contiguous storage: an array in place of the list or tree, or nodes "
                                "allocated in the order in which they are visited.");
    } else {
        advise_on_indexing(finding, issue);
    }
    wording_show(finding, issue, NULL, chases ? &chasing : &indexing, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_RANDOM, .levels = AT_OUTER_LEVELS, .judges_libraries = true,
                   .judge = judge);
