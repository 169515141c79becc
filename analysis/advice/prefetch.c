#include "analysis/advice/prefetch.h"

#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"

/* An unrolled loop has one instruction for each source iteration; a record's fields share one. */
static double iterations(const struct group_flow *flow)
{
    if (flow_is_prefetch(flow))
        return flow->group->prefetches;
    return fmax(group_steps(flow->group), fmin(flow->traffic.fetches, flow->group->accesses));
}

static double iteration_ns(const struct loop_nests *nests, const struct group_flow *flow)
{
    const struct demands *first = &flow->nest->first;
    struct demands streaming = {.core = first->core};
    for (size_t i = 0; i < MAX_TARGET_LEVELS; i++)
        streaming.lines[i] = (struct line_demands){.fetches = first->lines[i].fetches,
                                                   .writebacks = first->lines[i].writebacks};
    return nests_modelled_ns(nests, &streaming) / iterations(flow);
}

double prefetch_latency_ns(const struct loop_nests *nests, const struct group_flow *flow)
{
    return nests->prices->ns[PRICE_L2_LATENCY + flow->level->source];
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

double prefetch_lead_ns(const struct loop_nests *nests, const struct group_flow *flow)
{
    return prefetch_lead(flow) * iteration_ns(nests, flow);
}

double prefetch_late_lines(const struct loop_nests *nests, const struct group_flow *flow)
{
    double lead = prefetch_lead_ns(nests, flow) / prefetch_latency_ns(nests, flow);
    if (at_least_or_unknown(lead, TIMELY_LEAD))
        return 0;
    /* Along a stride that hardware follows, a late prefetch does next to no harm. */
    return flow->fetches * (1 - lead) * (flow->group->prefetched_share > MOST ? FOLLOWED_MISS_SHARE : 1);
}

long prefetch_distance(const struct loop_nests *nests, const struct group_flow *flow)
{
    double needed = PREFETCH_MARGIN * prefetch_latency_ns(nests, flow) / iteration_ns(nests, flow);
    return lround(exp2(ceil(log2(fmin(fmax(needed, 2), MAX_PREFETCH_DISTANCE)))));
}
