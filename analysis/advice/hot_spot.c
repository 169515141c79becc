#include "analysis/advice/hot_spot.h"

#include <math.h>

static bool is_well_used(const struct group_flow *flow)
{
    return traffic_fetch_utilization(&flow->traffic) >= POOR_UTILIZATION ||
           traffic_writeback_utilization(&flow->traffic) >= POOR_UTILIZATION;
}

struct issue *hot_spot_issue(struct finding *finding)
{
    const struct cost *cost = &finding->nest->cost;
    if (finding->nest->has_cause || nest_reuses_well(finding) ||
        cost->stream_ns < MEMORY_BOUND * (cost->stream_ns + cost->compute_ns + finding->nest->called_ns))
        return NULL;
    FOR_EACH_FLOW (finding, flow)
        if (!flow->has_cause && !flow->is_reordered && !group_is_irregular(flow->group) &&
            is_well_used(flow) && !flow_initializes(finding, flow))
            finding_blame(finding, flow, (struct relief){.fetches = 1, .writebacks = 1, .is_cause = true});
    /* A fusion is the first thing to try on both of its loops. */
    finding->chance = HOT_SPOT_CHANCE * (finding->nest->awaits_fusion ? BESIDE_FUSION_CHANCE : 1);
    struct issue *issue = finding_issue(finding);
    if (issue)
        issue->saved_fetches = NAN;
    return issue;
}
