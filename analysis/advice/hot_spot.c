#include "analysis/advice/hot_spot.h"

#include <math.h>

static bool is_well_used(const struct group_flow *flow)
{
    return traffic_fetch_utilization(&flow->traffic) >= POOR_UTILIZATION ||
           traffic_writeback_utilization(&flow->traffic) >= POOR_UTILIZATION;
}

/* Whether some array is crossed or indexed, and that makes a part of the traffic at any level. */
static bool has_disorder(const struct finding *finding)
{
    for (size_t i = 0; i < finding->nests->level_count; i++)
        FOR_EACH_IN (finding->nest->flows[i], const struct group_flow, flow)
            if (flow->traffic.fetches > CROWDING_SHARE * finding->nest->fetches[i] && !is_well_used(flow))
                return true;
    return false;
}

static bool is_bound_by_bandwidth(const struct finding *finding)
{
    const struct loop_nest *nest = finding->nest;
    struct verdict verdict = finding_verdict(finding);
    double own_ns = nests_modelled_ns(finding->nests, &nest->first);
    double share = verdict.shares[LIMIT_BANDWIDTH + FROM_MEMORY] + verdict.shares[LIMIT_BANDWIDTH + FROM_L3];
    return verdict.bound != LIMIT_UNKNOWN &&
           share * own_ns >=
               (finding->nests->is_of_run ? MEMORY_BOUND : NAMED_CACHE_BOUND) * (own_ns + nest->called_ns);
}

struct issue *hot_spot_issue(struct finding *finding)
{
    if (finding->nest->has_cause || nest_reuses_well(finding) || has_disorder(finding) ||
        nest_share(finding->nests, finding->nest) < MIN_NEST_SHARE || !is_bound_by_bandwidth(finding))
        return NULL;
    FOR_EACH_FLOW (finding, flow)
        if (!flow->has_cause && !flow->is_reordered && !group_is_irregular(flow->group) &&
            is_well_used(flow) && !flow_initializes(finding, flow))
            finding_blame(finding, flow,
                          (struct relief){.fetches = HOT_SPOT_SAVING,
                                          .writebacks = HOT_SPOT_SAVING,
                                          .is_cause = true,
                                          .spares_nearer = true});
    /* A fusion is the first thing to try on both of its loops. */
    finding->chance = finding->nest->awaits_fusion ? BESIDE_FUSION_CHANCE : 1;
    struct issue *issue = finding_issue(finding);
    if (issue)
        issue->saved_fetches = NAN;
    return issue;
}
