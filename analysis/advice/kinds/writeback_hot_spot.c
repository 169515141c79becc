#include "analysis/advice/hot_spot.h"
#include "analysis/advice/walk.h"

static const struct issue_example example = {
    .c = {"memcpy(old, new, bytes);", "held = old; old = new; new = held;"},
    .fortran = {"old = new", "call move_alloc(old, held); call move_alloc(new, old)\n"
                             "call move_alloc(held, new)"},
};

static const struct issue_kind kind = {
    .name = "writeback-hot-spot",
    .title = "A well-behaved stream of writes, limited by bandwidth",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .has_no_edit = true,
    .explanation =
        "The loop changes much data, in a good order, and changes whole lines. Each line costs a write to "
        "memory, and usually a fetch before it. Scaling, clearing and copying large arrays are like this.\n\n"
        "spot reports heavy, well-used traffic for which no other kind found a cause, in a nest that writes "
        "back about as much as it fetches and needs more time for moving data than for computing. It "
        "predicts no saving, and ranks the issue as if a quarter of the traffic could go.\n\n"
        "Only the algorithm can help. Swap pointers instead of copying, keep a common factor instead of "
        "scaling, let the next loop overwrite an array instead of clearing it first, or store smaller types.",
    .example = &example,
};

static bool mostly_writes(const struct finding *finding)
{
    double fetches = 0, writebacks = 0;
    FOR_EACH_FLOW (finding, flow) {
        /* A copying instruction is a read and a write at both ends. */
        bool is_copied_to = flow->group->traits & TRAIT_STRING && flow->writebacks > 0;
        fetches += flow->group->reads > 0 && !is_copied_to ? flow->fetches : 0;
        writebacks += flow_is_regular(flow) && !flow->has_cause ? flow->writebacks : 0;
    }
    return writebacks > HEAVY_WRITING * fetches;
}

static void judge(struct finding *finding)
{
    struct issue *issue = mostly_writes(finding) ? hot_spot_issue(finding) : NULL;
    if (!issue)
        return;
    issue_add_evidence(issue,
                       "The %s streams through %s, and makes %s write back %s, of which it changed %s. It is "
                       "bound by memory bandwidth.",
                       finding->nest->in_library ? "call" : "loop", wording_blamed_data(finding),
                       finding->cache, AS_BYTES(finding->traffic.written_bytes),
                       AS_SHARE(traffic_writeback_utilization(&finding->traffic)));
    issue_add_advice(issue, "Nothing is wrong with the order of these accesses. Only the algorithm can help: "
                            "avoid copying, clearing or rescaling whole arrays, or use smaller types. The "
                            "gain is that of moving a quarter fewer bytes.");
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_WRITEBACK_HOT_SPOT, .levels = AT_LAST_LEVEL, .judges_libraries = true,
                   .judge = judge);
