#include "analysis/advice/prefetch.h"
#include "analysis/advice/returns.h"
#include "analysis/base/numbers.h"

static const struct issue_example example = {
    .c = {"__builtin_prefetch(&a[index[i + far]]);", "__builtin_prefetch(&a[index[i + @N@]]);"},
    .fortran = {"call mm_prefetch(a(index(i + far)), 1)", "call mm_prefetch(a(index(i + @N@)), 1)"},
};

static const struct issue_kind kind = {
    .name = "prefetch-too-distant",
    .title = "Prefetched lines are evicted before their use",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation =
        "A prefetched line competes for the cache like any other. If the program fetches more than a "
        "cacheful of data before it uses the line, the line is gone again. It is then fetched twice, and the "
        "second time the program waits.\n\n"
        "spot reports a prefetch if most of the lines that it brings in are evicted before anything uses "
        "them. The saving is the second fetch of each.\n\n"
        "Prefetch only as far ahead as the latency needs: a few dozen iterations, not thousands. If a "
        "separate loop prefetches a whole array, move the prefetch into the loop that uses the data.",
    .example = &example,
    .example_number = 32,
};

/* The share of a prefetch's lines that the cache lost before their first use. Where windows were too short to
 * see that use, it is the share that stayed unused for as long as the collector watched. */
static double lost_share(const struct finding *finding, const struct group_flow *prefetch,
                         const struct group_flow *user)
{
    const struct prefetch_use *use = &prefetch->group->prefetch;
    double lines = 0;
    FOR_EACH_IN (prefetch->group->reuses_out, struct reuse, reuse)
        lines += reuse_lines_beyond(reuse, finding->target->bytes);
    double seen = fmin(flow_share_of(prefetch, lines), 1);
    if (!returns_are_unseen(finding, user))
        return seen;
    return fmax(seen,
                fmin(use->unused_lines / use->lines, user->traffic.fetches / prefetch->traffic.fetches));
}

/* Whether `user` is next to touch the prefetched lines, as far as is known. */
static bool feeds(const struct finding *finding, const struct group_flow *prefetch,
                  const struct group_flow *user)
{
    FOR_EACH_IN (user->group->reuses_in, struct reuse, reuse)
        if (reuse->from == prefetch->group)
            return true;
    return returns_are_unseen(finding, user) &&
           prefetch->group->loop->function == user->group->loop->function;
}

/* The prefetch whose lines `flow` has to fetch again, and their share of its fetches. */
static struct group_flow *wasted_prefetch(const struct finding *finding, const struct group_flow *flow,
                                          double *share)
{
    struct group_flow *worst = NULL;
    double lines = 0, most = 0;
    if (flow_is_prefetch(flow) || !flow_matters(flow))
        return NULL;
    FOR_EACH_IN (flow->group->object->groups, struct access_group, group) {
        struct group_flow *from = nests_flow(finding->nests, group, finding->level);
        double lost =
            flow_is_prefetch(from) && group->prefetch.lines > 0 ? lost_share(finding, from, flow) : 0;
        if (at_most_or_unknown(lost, MOST) || !feeds(finding, from, flow))
            continue;
        lines += lost * from->traffic.fetches;
        if (lost * from->traffic.fetches > most) {
            most = lost * from->traffic.fetches;
            worst = from;
        }
    }
    *share = fmin(lines / flow->traffic.fetches, 1);
    return *share > CLEAR_REUSE ? worst : NULL;
}

static void judge(struct finding *finding)
{
    double share = 0;
    FOR_EACH_FLOW (finding, flow) {
        struct group_flow *prefetch = wasted_prefetch(finding, flow, &share);
        if (!prefetch)
            continue;
        prefetch->has_cause = true;
        finding_blame(finding, flow, (struct relief){.fetches = share, .misses = 1, .is_cause = true});
    }
    struct issue *issue = finding_issue(finding);
    const struct group_flow *prefetch = issue ? wasted_prefetch(finding, finding->lead, &share) : NULL;
    if (!prefetch)
        return;
    finding_set_other(issue, finding->lead->group->loop, &finding->lead->group->place);
    finding_move(finding, issue, prefetch);
    issue_add_evidence(issue,
                       "The prefetch brings %s lines of %s into %s, which evicts %s of them unused. Then %s "
                       "fetches them again.",
                       AS_COUNT(prefetch->traffic.fetches), wording_blamed_data(finding), finding->cache,
                       AS_SHARE(lost_share(finding, prefetch, finding->lead)),
                       wording_place(finding, &finding->lead->group->place));
    long distance = prefetch_distance(finding->nests, finding->lead);
    issue_add_advice(issue, "Prefetch only %ld iterations ahead.", distance);
    wording_show(finding, issue, NULL, &example, distance);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_PREFETCH, .levels = AT_OUTER_LEVELS, .judge = judge);
