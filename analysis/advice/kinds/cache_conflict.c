#include "analysis/advice/code/compiling.h"
#include "analysis/advice/walk.h"

#include <math.h>

#define NOTABLE_CONFLICTS 0.15 /* of the time */
#define STAGGER_LINES 5        /* more than a stream's stores run behind its loads */

static const struct issue_example example = {
    .c = {"double a[n][1024];", "double a[n][1024 + @N@];"},
    .fortran = {"real(8) :: a(1024, n)", "real(8) :: a(1024 + @N@, n)"},
};

static const struct issue_kind kind = {
    .name = "cache-conflict",
    .title = "Lines that would fit compete for a few cache sets",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation = "A cache is divided into sets of about 8 lines, and the low bits of an address pick the "
                   "set. Addresses that lie a large power of two apart all pick the same one. A few dozen "
                   "such lines then evict each other while the rest of the cache stands empty. Rows of 512 "
                   "or 1024 elements do this, and so do many arrays of one such size.\n\n"
                   "spot compares a cache with sets to one without, and reports the misses that only the "
                   "first has. It judges the machine's first level, or any cache for which --ways is given. "
                   "It goes by virtual addresses, which is exact for the first level only.\n\n"
                   "Pad: make each row one cache line longer than it needs to be, or start each array one "
                   "line later than the last.",
    .example = &example,
    .example_number = 8,
};

/* Irregular accesses meet in sets by chance, and so does data that nearly fills the cache. */
static bool overfills_sets(const struct group_flow *flow)
{
    return flow->group->pattern == PATTERN_STRIDED &&
           flow->delays->conflicts > CONFLICT_RATIO * flow->group->accesses &&
           flow->delays->conflicts > MOST * flow->traffic.fetches;
}

/* Only time that nothing else explains can show that this processor minds. */
static bool suffers_from_aliasing(const struct finding *finding)
{
    return finding->nests->is_timed && finding->nests->is_of_run && finding->nest->first.aliasing_ns > 0 &&
           finding_verdict(finding).shares[LIMIT_CONFLICTS] > NOTABLE_CONFLICTS;
}

static void describe_aliasing(struct finding *finding, struct issue *issue)
{
    issue_add_evidence(
        issue,
        "The loop walks %s side by side at the same offset in their pages, so their lines pick the same set "
        "of %s, and loads are mistaken for earlier stores. It is slower than its traffic explains.",
        wording_blamed_data(finding), finding->cache);
    issue_add_advice(issue,
                     "Stagger the arrays: start each %u bytes further into its allocation than the one "
                     "before. Pad rows whose length is a multiple of %s by as much.",
                     STAGGER_LINES * finding->target->line_bytes, AS_BYTES(MODELLED_PAGE_BYTES));
    wording_show(finding, issue, NULL, &example,
                 lround(STAGGER_LINES * LINE_BYTES / group_element_bytes(finding->lead->group)));
}

static void judge(struct finding *finding)
{
    if (!finding->level->ways)
        return;
    bool aliases = suffers_from_aliasing(finding), overfills = false;
    FOR_EACH_FLOW (finding, flow) {
        overfills |= overfills_sets(flow);
        if (overfills_sets(flow) || (aliases && flow->delays->aliasing_ns > 0))
            finding_blame(finding, flow, (struct relief){.conflicts = 1});
    }
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    finding_rests_on(finding, issue, finding->lead->group->traced);
    issue->basis = basis_worst(issue->basis, BASIS_MODELLED);
    finding_edits_data(finding, issue);
    if (!overfills) {
        describe_aliasing(finding, issue);
        return;
    }
    issue_add_evidence(
        issue, "With %u ways, %s misses %s of the accesses to %s only because too many lines share a set.",
        finding->level->ways, finding->cache, AS_SHARE(finding->saved_fetches / finding->traffic.accesses),
        wording_blamed_data(finding));
    const struct access_group *group = finding->lead->group;
    unsigned line_bytes = finding->target->line_bytes;
    long elements = lround(line_bytes / group_element_bytes(group));
    double step_bytes = group_step_bytes(group);
    const char *row =
        compiling_of(finding->report, group->loop).is_fortran ? "the first dimension" : "each row";
    if (step_bytes > SET_SKIPPING_LINES * line_bytes &&
        fmod(step_bytes, SET_SKIPPING_LINES * line_bytes) == 0) {
        issue_add_evidence(issue, "The stride is %.0f bytes, and addresses %s apart pick the same set.",
                           step_bytes, AS_BYTES(finding->target->total_bytes / finding->level->ways));
        issue_add_advice(issue, "Pad %s of %s by %u bytes (%ld elements).", row, wording_blamed_data(finding),
                         line_bytes, elements);
    } else {
        issue_add_evidence(
            issue, "The loop uses more than %u rows or arrays side by side that lie a multiple of %s apart.",
            finding->level->ways, AS_BYTES(finding->target->total_bytes / finding->level->ways));
        issue_add_advice(
            issue,
            "Pad every row, column or plane whose size is such a multiple by %u bytes (%ld elements), and "
            "start each array that much further into its allocation than the one before.",
            line_bytes, elements);
    }
    wording_show(finding, issue, NULL, &example, elements);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_CONFLICT, .levels = AT_EVERY_LEVEL, .judge = judge);
