#include "analysis/advice/wording.h"
#include "analysis/base/numbers.h"

static const struct issue_example example = {
    .c = {"struct item { double in[7], out; } a[n];\n"
          "a[i].out = f(a[i].in);",
          "double in[n][7], out[n];\n"
          "out[i] = f(in[i]);"},
    .fortran = {"type(item) :: a(n)   ! with components in(7) and out\n"
                "a(i)%out = f(a(i)%in)",
                "real(8) :: in(7, n), out(n)\n"
                "out(i) = f(in(:, i))"},
};

static const struct issue_kind kind = {
    .name = "writeback-utilization",
    .title = "Lines are written back for a few changed bytes",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "Changing one byte makes its whole line dirty, and the whole line must later be written back. A loop "
        "that reads all of a structure but changes one field writes the unchanged fields back too. With "
        "several threads it also takes those fields away from every other cache that holds them.\n\n"
        "spot notes which bytes of each sampled line were written before its eviction. It reports a loop "
        "that changes under half of them, and clearly fewer than it reads. The fix saves write-backs, not "
        "fetches.\n\n"
        "Keep the fields that are written in one array and those that are only read in another. If a store "
        "often writes the value that is already there, test before storing.",
    .example = &example,
};

/* The share of a line that the nest uses, of the object that `flow` writes. */
static double used_share(const struct finding *finding, const struct group_flow *flow)
{
    struct traffic sum = {0};
    FOR_EACH_FLOW (finding, other)
        if (other->group->object == flow->group->object)
            traffic_add(&sum, &other->traffic);
    return traffic_fetch_utilization(&sum);
}

/* A changed line that another thread takes is written back too, however large the cache. */
static double lines_taken(const struct finding *finding, const struct group_flow *writer)
{
    double transfers = 0;
    FOR_EACH_FLOW (finding, flow)
        FOR_EACH_IN (flow->group->sharings, struct sharing_pair, sharing)
            transfers += sharing->writer == writer->group ? sharing->transfers : 0;
    return finding->level->is_nearest ? transfers : 0;
}

static void judge(struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow) {
        double changed = traffic_writeback_utilization(&flow->traffic);
        if (flow->is_reordered || none_or_unknown(flow->group->traced) ||
            at_least_or_unknown(changed, POOR_WRITE_UTILIZATION))
            continue;
        double used = used_share(finding, flow);
        double saved = 1 - changed / used, taken = fmin(lines_taken(finding, flow), flow->writebacks);
        bool is_costly =
            (!flow->is_resident && (finding->level->is_last || !finding->level->is_nearest)) || taken > 0;
        if (is_costly && changed < WRITTEN_PART * used)
            finding_blame(
                finding, flow,
                (struct relief){.writebacks = saved,
                                .sharing_ns = saved * taken * finding->nests->prices->ns[PRICE_TRANSFER],
                                .is_cause = true});
    }
    /* Another group may fetch the lines that this one changes. */
    FOR_EACH_FLOW (finding, flow)
        if (finding->lead && flow->group->object == finding->lead->group->object)
            finding_blame(finding, flow, (struct relief){0});
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    finding_edits_data(finding, issue);
    finding_rests_on(finding, issue, finding->traffic.samples);
    issue_add_evidence(issue,
                       "The loop makes %s write %s of %s back, of which it changed %s. It uses %s of each "
                       "line, so the rest of that is only read.",
                       finding->cache, AS_BYTES(finding->traffic.written_bytes), wording_blamed_data(finding),
                       AS_SHARE(traffic_writeback_utilization(&finding->traffic)),
                       AS_SHARE(used_share(finding, finding->lead)));
    issue_add_advice(
        issue,
        "Keep the written fields apart from those that are only read. That should save %s of %s write-backs.",
        AS_COUNT(finding->saved_writebacks), AS_COUNT(finding->traffic.writebacks));
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_WRITE_LAYOUT, .levels = AT_EVERY_LEVEL, .judge = judge);
