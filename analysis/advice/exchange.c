#include "analysis/advice/exchange.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"

struct exchange exchange_true_part(const struct sharing_pair *sharing)
{
    return (struct exchange){.transfers = sharing->transfers - sharing->false_transfers,
                             .used_bytes = sharing->used_bytes};
}

bool exchange_mixes_fields(const struct sharing_pair *sharing)
{
    struct exchange exchange = exchange_true_part(sharing);
    return sharing->early_transfers > MOST * exchange.transfers &&
           exchange.used_bytes < POOR_UTILIZATION * LINE_BYTES * exchange.transfers;
}

/* The sum of a flow's pairs. Lines that the writer's caches have lost come from memory like any other. */
static struct sharing_pair all_pairs(const struct finding *finding, const struct group_flow *flow)
{
    struct sharing_pair sum = {0};
    FOR_EACH_IN (flow->group->sharings, struct sharing_pair, pair) {
        if (demands_transfer_ns(pair, &finding->nests->cost_levels, finding->nests->prices) == 0)
            continue;
        sum.transfers += pair->transfers;
        sum.false_transfers += pair->false_transfers;
        sum.early_transfers += pair->early_transfers;
        sum.contended += pair->contended;
        sum.used_bytes += pair->used_bytes;
        sum.samples += pair->samples;
    }
    return sum;
}

/* Every thread must get its data once, from the one that read or made it. */
static bool is_handed_out_once(const struct finding *finding, const struct group_flow *flow,
                               const struct sharing_pair *sum)
{
    double lines = object_bytes(flow->group->object) / LINE_BYTES;
    return !sharing_is_contended(sum) &&
           sum->transfers < lines * (double)report_facts(finding->report)->cores;
}

static const struct sharing_pair *worst_pair(const struct group_flow *flow, exchange_part part)
{
    const struct sharing_pair *worst = NULL;
    double most = 0;
    FOR_EACH_IN (flow->group->sharings, struct sharing_pair, pair) {
        double transfers = pair->writer_place.line && pair->taker_place.line ? part(pair).transfers : 0;
        if (!worst || transfers > most || (transfers == most && pair->transfers > worst->transfers)) {
            most = transfers;
            worst = pair;
        }
    }
    return worst;
}

struct issue *exchange_issue(struct finding *finding, exchange_part part, struct exchange *sum)
{
    *sum = (struct exchange){0};
    double samples = 0;
    FOR_EACH_FLOW (finding, flow) {
        struct sharing_pair pairs = all_pairs(finding, flow);
        struct exchange these = part(&pairs);
        if (none_or_unknown(these.transfers) || is_handed_out_once(finding, flow, &pairs))
            continue;
        sum->transfers += these.transfers;
        sum->used_bytes += these.used_bytes;
        samples += pairs.samples;
        double transfer_ns =
            demands_transfer_ns(&pairs, &finding->nests->cost_levels, finding->nests->prices);
        finding_blame(finding, flow, (struct relief){.sharing_ns = these.transfers * transfer_ns});
    }
    sum->worst = finding->lead ? worst_pair(finding->lead, part) : NULL;
    struct issue *issue = finding_issue(finding);
    if (!issue || !sum->worst)
        return NULL;
    finding_set_other(issue, sum->worst->writer ? sum->worst->writer->site_loop : NULL,
                      &sum->worst->writer_place);
    if (sum->worst->taker_place.line && g_strcmp0(sum->worst->taker_place.file, issue->place.file) == 0)
        issue->place.line = sum->worst->taker_place.line;
    finding_rests_on(finding, issue, samples);
    finding_edits_data(finding, issue);
    issue->cache_bytes = NAN;
    issue->fetches = sum->transfers;
    return issue;
}
