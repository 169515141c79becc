#include "analysis/advice/walk.h"

#include <math.h>

static const struct issue_example example = {
    .c = {"double a[n][1024];", "double a[n][1024 + @N@];"},
    .fortran = {"real(8) :: a(1024, n)", "real(8) :: a(1024 + @N@, n)"},
};

static const struct issue_kind kind = {
    .name = "cache-conflict",
    .title = "Lines that would fit compete for a few cache sets",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation =
        "A cache is divided into sets of about 8 lines, and the low bits of an address pick the set. "
        "Addresses that lie a large power of two apart all pick the same one. A few dozen such lines "
        "then evict each other while the rest of the cache stands empty. Rows of 512 or 1024 elements "
        "do this, and so do many arrays of one such size.\n\n"
        "spot compares a cache with sets to one without, and reports the misses that only the first "
        "has. It judges the machine's first level, or any cache for which --ways is given. It goes by "
        "virtual addresses, which is exact for the first level only.\n\n"
        "Pad: make each row one cache line longer than it needs to be, or start each array one line "
        "later than the last.",
    .example = &example,
    .example_number = 8,
};

static double conflict_fetches(const struct finding *finding, const struct group_flow *flow)
{
    struct cache_target with_sets = *finding->target;
    with_sets.ways = finding->level->ways;
    return group_traffic(flow->group, &with_sets).conflict_fetches;
}

static void judge(struct finding *finding)
{
    if (!finding->level->ways)
        return;
    const struct line_costs *costs = &finding->level->costs;
    FOR_EACH_FLOW (finding, flow) {
        double conflicts = conflict_fetches(finding, flow);
        /* Irregular accesses meet in sets by chance, and so does data that nearly fills the cache. */
        if (flow->group->pattern == PATTERN_STRIDED && conflicts > CONFLICT_RATIO * flow->group->accesses &&
            conflicts > MOST * flow->traffic.fetches)
            finding_blame(
                finding, flow,
                (struct relief){.extra_fetches = conflicts,
                                .wait_ns = conflicts * (costs->stream_ns + CONFLICT_COST * costs->miss_ns)});
    }
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    finding_rests_on(finding, issue, finding->lead->group->traced);
    issue->basis = basis_worst(issue->basis, BASIS_MODELLED);
    issue_add_evidence(
        issue, "With %u ways, %s misses %s of the accesses to %s only because too many lines share a set.",
        finding->level->ways, finding->cache, AS_SHARE(finding->saved_fetches / finding->traffic.accesses),
        finding_objects(finding));
    const struct access_group *group = finding->lead->group;
    unsigned line_bytes = finding->target->line_bytes;
    long elements = lround(line_bytes / group_element_bytes(group));
    double step_bytes = group_step_bytes(group);
    if (step_bytes > SET_SKIPPING_LINES * line_bytes &&
        fmod(step_bytes, SET_SKIPPING_LINES * line_bytes) == 0) {
        issue_add_evidence(issue, "The stride is %.0f bytes, and addresses %s apart pick the same set.",
                           step_bytes, AS_BYTES(finding->target->total_bytes / finding->level->ways));
        issue_add_advice(
            issue, "Pad each row by %u bytes (%ld elements), or reorder the loops to walk along the rows.",
            line_bytes, elements);
    } else {
        issue_add_evidence(
            issue, "The loop uses more than %u rows or arrays side by side that lie a multiple of %s apart.",
            finding->level->ways, AS_BYTES(finding->target->total_bytes / finding->level->ways));
        issue_add_advice(
            issue, "Pad each row or array by %u bytes (%ld elements), so that each starts in another set.",
            line_bytes, elements);
    }
    issue_add_example(issue, &example, elements);
}

REGISTER_CACHE_RULE(kind, .stage = STAGE_CONFLICT, .levels = AT_EVERY_LEVEL, .judge = judge);
