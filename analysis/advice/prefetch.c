#include "analysis/advice/prefetch.h"

#include <math.h>

/* An unrolled loop has one instruction for each source iteration; a record's fields share one. */
static double iterations(const struct group_flow *flow)
{
    if (flow_is_prefetch(flow))
        return flow->group->prefetches;
    return fmax(group_steps(flow->group), fmin(flow->traffic.fetches, flow->group->accesses));
}

double prefetch_iteration_ns(const struct finding *finding, const struct group_flow *flow)
{
    struct demands streaming = {.core = finding->nest->first.core};
    for (size_t i = 0; i < MAX_TARGET_LEVELS; i++)
        streaming.lines[i] = (struct line_demands){.fetches = finding->nest->first.lines[i].fetches,
                                                   .writebacks = finding->nest->first.lines[i].writebacks};
    return nests_modelled_ns(finding->nests, &streaming) / iterations(flow);
}

double prefetch_latency_ns(const struct finding *finding)
{
    return finding->nests->prices->ns[PRICE_L2_LATENCY + finding->level->source];
}

double prefetch_lead(const struct group_flow *flow)
{
    const struct prefetch_use *use = &flow->group->prefetch;
    double left = MOST * use->lines;
    for (int lead = 0; use->lines > 0 && lead < LEAD_CLASSES; lead++) {
        left -= use->leads[lead];
        if (left <= 0)
            return exp2(lead + 0.5) * iterations(flow) / flow->nest->accesses;
    }
    return NAN;
}

long prefetch_distance(const struct finding *finding, const struct group_flow *flow)
{
    double needed = PREFETCH_MARGIN * prefetch_latency_ns(finding) / prefetch_iteration_ns(finding, flow);
    return lround(exp2(ceil(log2(fmin(fmax(needed, 2), MAX_PREFETCH_DISTANCE)))));
}
