#include "analysis/advice/kinds/fusion_series.h"
#include "analysis/advice/placing.h"
#include "analysis/advice/returns.h"

#include <math.h>

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++) first(a[i]);\n"
          "for (i = 0; i < n; i++) second(a[i]);",
          "for (i = 0; i < n; i++) { first(a[i]); second(a[i]); }"},
    .fortran = {"a = a + b\n"
                "c = c + a",
                "do i = 1, n\n"
                "  a(i) = a(i) + b(i)\n"
                "  c(i) = c(i) + a(i)\n"
                "end do"},
};

static const struct issue_kind kind = {
    .name = "loop-fusion",
    .title = "A second loop fetches again what a first one used",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "One loop runs through a large array, and the next runs through it again. The second finds nothing "
        "left in the cache. If each element went through both steps at once, it would be fetched only once. "
        "Fortran's array statements are such loops too.\n\n"
        "spot records which instruction touched each fetched line last. It reports two loops that run "
        "through the same data equally often and in the same direction, with little other data between them "
        "and no MPI call. It works the lag out from the addresses that both use.\n\n"
        "Move the second body into the first loop. That is safe if iteration i of the second loop needs "
        "nothing that the first computes after its own iteration i, such as a finished sum. If it needs "
        "neighbours, let it trail by a row. If the loops must stay apart, call both on one cache-sized block "
        "at a time.",
    .example = &example,
};

/* Two loops that go over an array this unequally often do not run in step. */
#define UNEQUAL_PASSES 1.6

/* The loop after which a flow fetches its lines. */
struct predecessor {
    const struct group_flow *flow;
    double share; /* of the fetches */
    bool is_seen; /* rather than concluded from the counts and the order of the code */
};

static bool only_initializes(const struct finding *finding, const struct loop_nest *nest)
{
    FOR_EACH_IN (nest->flows[finding->level->index], struct group_flow, flow)
        if (flow_matters(flow) && !flow_initializes(finding, flow))
            return false;
    return true;
}

/* Whether as much traffic as that of the second flow runs between the two. */
static bool lie_apart(const struct finding *finding, const struct group_flow *first,
                      const struct group_flow *second)
{
    double between = 0;
    FOR_EACH_IN (finding->nests->all, struct loop_nest, nest)
        if (nest->fetches[finding->level->index] > MIN_FLOW_SHARE * second->traffic.fetches &&
            position_is_between(nest->position, first->nest->position, second->nest->position))
            between += nest->fetches[finding->level->index];
    return between > MOST * second->traffic.fetches ||
           nests_exchange_between(finding->nests, first->nest, second->nest);
}

/* Loops in a cycle refetch each other's data both ways, and only the way forward can be fused. */
static bool comes_before(const struct group_flow *first, const struct group_flow *second)
{
    int order = position_order(first->nest->position, second->nest->position);
    const struct code_place *a = &first->group->loop->place, *b = &second->group->loop->place;
    return order ? order < 0 : g_str_equal(a->file, b->file) && a->line < b->line;
}

static bool can_fuse(const struct finding *finding, const struct group_flow *first,
                     const struct group_flow *second)
{
    const struct access_group *a = first->group, *b = second->group;
    if (first->nest == second->nest || first->nest->in_library || !a->loop->is_loop || !b->loop->is_loop ||
        !flow_is_regular(first) || flow_is_prefetch(first) || first->is_reordered ||
        a->strides[0].bytes * b->strides[0].bytes < 0)
        return false;
    double ratio = nest_object_fetches(finding, first->nest, b->object) /
                   nest_object_fetches(finding, second->nest, b->object);

    return ratio < UNEQUAL_PASSES && ratio > 1 / UNEQUAL_PASSES && comes_before(first, second) &&
           !only_initializes(finding, first->nest) && !lie_apart(finding, first, second) &&
           legality_of_fusion(finding->report, a->loop, b->loop).legality.verdict != LEGAL_NOT;
}

static struct predecessor seen_predecessor(const struct finding *finding, const struct group_flow *second)
{
    struct predecessor best = {.is_seen = true};
    double most = 0;
    FOR_EACH_IN (second->group->reuses_in, struct reuse, reuse) {
        const struct group_flow *first = nests_flow(finding->nests, reuse->from, finding->level);
        double share = flow_share_of(second, reuse_lines_beyond(reuse, finding->target->bytes));
        if (share < MIN_FLOW_SHARE || !can_fuse(finding, first, second))
            continue;
        best.share += share;
        if (share > most) {
            most = share;
            best.flow = first;
        }
    }
    return best;
}

static struct predecessor counted_predecessor(const struct finding *finding, const struct group_flow *second)
{
    const struct data_object *object = second->group->object;
    if (flow_passes(finding, second) > MOST * traffic_fetch_utilization(&second->traffic))
        FOR_EACH_IN (object->groups, struct access_group, group) {
            const struct group_flow *first = nests_flow(finding->nests, group, finding->level);
            if (flow_matters(first) && can_fuse(finding, first, second))
                return (struct predecessor){first, 1, false};
        }
    return (struct predecessor){0};
}

static struct predecessor find_predecessor(const struct finding *finding, const struct group_flow *second)
{
    if (second->is_reordered || !flow_is_regular(second) || flow_is_prefetch(second) || !flow_matters(second))
        return (struct predecessor){0};
    struct predecessor seen = seen_predecessor(finding, second);
    if (returns_are_unseen(finding, second) && returns_to_own_lines(finding, second).temporal < CLEAR_REUSE) {
        struct predecessor counted = counted_predecessor(finding, second);
        counted.is_seen = seen.flow != NULL;
        if (counted.flow)
            return counted;
    }
    return seen.share > MOST ? seen : (struct predecessor){0};
}

static void advise(struct finding *finding, struct issue *issue, const struct group_flow *earlier)
{
    const struct program_loop *first = earlier->group->loop;
    const struct program_loop *second = finding->lead->group->loop;
    struct fusion_legality legal = legality_of_fusion(finding->report, first, second);
    bool by_rows = first->parent && second->parent && first->parent != second->parent;
    if (by_rows)
        issue_add_advice(
            issue, "Fuse %s and %s%s, so that each trip does a row of the first and then one of the second.",
            wording_loop(finding, first->parent), wording_loop(finding, second->parent),
            first->parent->parent != second->parent->parent ? ", with the loops around them" : "");
    else
        issue_add_advice(issue, "Fuse %s and %s.", wording_loop(finding, first),
                         wording_loop(finding, second));
    /* A whole row is far enough ahead for a lag of some elements. */
    if (by_rows && !legal.is_in_rows && legal.legality.verdict == LEGAL_IF_ADAPTED)
        legal.legality.verdict = LEGAL_SEEMINGLY;
    if (legal.legality.verdict == LEGAL_IF_ADAPTED)
        issue_add_advice(issue,
                         "The second must trail the first by a lag of %.0f %s%s, and finish after it: "
                         "without that the result changes, as %s.",
                         legal.lag, legal.is_in_rows ? "row" : "element", legal.lag == 1 ? "" : "s",
                         wording_dependence(finding, &legal.legality));
    if (!by_rows && legal.legality.verdict == LEGAL_SEEMINGLY && finding->lead->group->writes == 0 &&
        nest_writes(earlier->nest, finding->lead->group->object))
        issue_add_advice(issue, "If nothing else reads %s, it can then become a scalar, which saves more.",
                         wording_data(finding, finding->lead->group));
    wording_add_legality(finding, issue, &legal.legality);
}

/* The last flow of an array in the loops of a series before this one. */
static const struct group_flow *earlier_flow(const struct finding *finding, const GPtrArray *series,
                                             const struct group_flow *second)
{
    const struct group_flow *found = NULL;
    for (guint i = 0; series->pdata[i] != finding->nest->main; i++)
        FOR_EACH_IN (((const struct program_loop *)series->pdata[i])->groups, const struct access_group,
                     group) {
            const struct group_flow *flow = nests_flow(finding->nests, group, finding->level);
            if (group->object == second->group->object && flow_is_regular(flow) && flow_matters(flow))
                found = flow;
        }
    return found;
}

static void judge_series(struct finding *finding, const GPtrArray *series)
{
    FOR_EACH_FLOW (finding, flow) {
        const struct group_flow *first = flow_is_regular(flow) && flow_matters(flow) && !flow->is_reordered
                                             ? earlier_flow(finding, series, flow)
                                             : NULL;
        if (!first)
            continue;
        first->nest->awaits_fusion = first->nest->has_cause = true;
        finding_blame(finding, flow,
                      (struct relief){.fetches = 1,
                                      .writebacks = nest_writes(first->nest, flow->group->object),
                                      .is_cause = true,
                                      .spares_nearer = true});
    }
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    const struct program_loop *first = series->pdata[0], *last = series->pdata[series->len - 1];
    issue->edit = g_strdup(first->id);
    finding_set_other(issue, first, &first->place);
    issue_add_evidence(issue, "The loop streams %s of %s into %s, which the loops just before it had used.",
                       AS_BYTES(finding->traffic.fetched_bytes), wording_blamed_data(finding),
                       finding->cache);
    issue_add_advice(issue,
                     "Fuse the %u loops from %s to line %u into one, with their statements in the same "
                     "order. An array that only "
                     "passes values between them can then become a scalar, which saves more.",
                     series->len, wording_place(finding, &first->place), last->place.line);
    wording_add_legality(finding, issue, &(struct legality){.verdict = LEGAL_SEEMINGLY});
    wording_show(finding, issue, NULL, &example, 0);
}

static void judge_pair(struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow) {
        struct predecessor first = find_predecessor(finding, flow);
        if (!first.flow)
            continue;
        double writebacks = nest_writes(first.flow->nest, flow->group->object) ? first.share : 0;
        finding_blame(finding, flow,
                      (struct relief){.fetches = first.share, .writebacks = writebacks, .is_cause = true});
    }
    struct issue *issue = finding_issue(finding);
    struct predecessor first = issue ? find_predecessor(finding, finding->lead) : (struct predecessor){0};
    if (!first.flow)
        return;
    first.flow->nest->awaits_fusion = true;
    const struct program_loop *first_loop = first.flow->group->loop;
    finding_set_other(issue, first_loop, &first_loop->place);
    issue_add_evidence(issue, "The loop streams %s of %s into %s.", AS_BYTES(finding->traffic.fetched_bytes),
                       wording_blamed_data(finding), finding->cache);
    if (first.is_seen) {
        issue_add_evidence(issue,
                           "Just before, %s had used %s of those lines, but the cache could not keep them.",
                           wording_loop(finding, first_loop), AS_SHARE(first.share));
    } else {
        issue->basis = BASIS_WEAK;
        issue_add_evidence(issue,
                           "Just before it, %s streams as much of that data. No trace window was long enough "
                           "to see that the lines are the same.",
                           wording_loop(finding, first_loop));
    }
    advise(finding, issue, first.flow);
    wording_show(finding, issue, NULL, &example, 0);
}

static void judge(struct finding *finding)
{
    g_autoptr(GPtrArray) series = fusion_series_of(finding);
    if (series && series->pdata[0] != finding->nest->main)
        judge_series(finding, series);
    else
        judge_pair(finding);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_FUSION, .levels = AT_OUTER_LEVELS, .judge = judge);
