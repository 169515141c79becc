#include "analysis/advice/code/rewrite.h"
#include "analysis/advice/returns.h"
#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"

#define MIN_SEARCHED_TRIPS 100     /* in a run; bisection mispredicts too often to beat fewer */
#define MIN_SEARCHES 100           /* that pay for sorting */
#define MAX_SEARCH_INSTRUCTIONS 12 /* for each element; with more it does other work too */
#define PROBE_INSTRUCTIONS 60      /* that take as long as one step of a bisection */
#define SEARCH_KEY_CHANCE 0.9      /* that the test is one of order or equality */

static const struct issue_example example = {
    .c = {"for (i = 0; i < n && edge[i] < x; i++) {}",
          "for (i = 0, end = n; i < end;)\n"
          "    if (edge[(i + end) / 2] < x) i = (i + end) / 2 + 1; else end = (i + end) / 2;"},
    .fortran = {"do i = 1, n; if (edge(i) >= x) exit",
                "i = 1; last = n + 1\n"
                "do while (i < last); mid = (i + last) / 2\n"
                "  if (edge(mid) < x) then; i = mid + 1; else; last = mid; end if"},
};

static const struct issue_kind kind = {
    .name = "linear-search",
    .title = "The loop searches an array one element at a time",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_COMPUTE,
    .explanation =
        "A search from one end looks at half of an array. If the array is sorted, bisection finds the same "
        "element among a million in twenty steps.\n\n"
        "spot reports a loop that reads one array, stores nothing, ends on what it reads, and runs many "
        "times over hundreds of elements that seldom change.\n\n"
        "Bisect a sorted array, such as the edges of bins or a cumulative distribution; store that if the "
        "loop adds it up. For any other, "
        "build a hash table or a sorted index once.",
    .example = &example,
};

/* The one array that the loop walks; NULL if it uses others too, or writes any. */
static const struct access_group *only_array(const struct program_loop *loop)
{
    const struct access_group *only = NULL;
    FOR_EACH_IN (loop->groups, const struct access_group, group) {
        if (group->accesses < MIN_FLOW_SHARE * loop->work.accesses ||
            (group_stands_still(group, 0) && group->writes == 0))
            continue;
        if (only || group->writes > 0 || !group_walks_an_array(group))
            return NULL;
        only = group;
    }
    return only;
}

static bool seldom_changes(const struct access_group *searched)
{
    double writes = 0;
    FOR_EACH_IN (searched->object->groups, const struct access_group, group)
        writes += group->writes;
    return writes * MIN_SEARCHES < searched->accesses;
}

/* It adds up what it reads until the sum passes a test, as in drawing from weights. */
static bool searches_running_sum(const struct chains *chains)
{
    const struct chain *chain = &chains->longest;
    return (chains->kinds & ~(1U << CHAIN_COUNTER)) == 1U << CHAIN_RECURRENCE && chain->is_linear &&
           chain->stores == 0 && chain->links[OPERATION_ADD] > 0 &&
           chain->links[OPERATION_MULTIPLY] + chain->links[OPERATION_FMA] + chain->links[OPERATION_DIVIDE] ==
               0;
}

static void judge(struct finding *finding)
{
    const struct program_loop *loop = finding->nest->main;
    const struct loop_code *code = loop_code_of(finding->report, loop);
    const struct machine_body *body = code->main;
    const struct access_group *group = only_array(loop);
    bool is_summing = searches_running_sum(&code->chains);
    if (!body || !group || finding->nest->has_cause || !code->chains.ends_on_data ||
        code->calls > body->runs || (code->chains.kinds & ~(1U << CHAIN_COUNTER) && !is_summing) ||
        body->runs < MIN_SEARCHES || !seldom_changes(group))
        return;
    double elements = fmax(group->accesses / body->runs, 1);
    if (elements < MIN_SEARCHED_TRIPS || body->instructions > MAX_SEARCH_INSTRUCTIONS * group->accesses)
        return;
    struct demands traffic = finding->nest->left;
    traffic.core = (struct core_times){0};
    finding_spare(finding, &traffic);
    finding_rebuild(finding,
                    fmin(PROBE_INSTRUCTIONS * log2(2 * elements) * body->runs / body->instructions, 1));
    finding->chance = SEARCH_KEY_CHANCE;
    struct issue *issue = finding_code_issue(finding, loop, group->place.code, group);
    const char *data = wording_data(finding, group);
    issue_add_evidence(
        issue, "In each of %s runs, %s reads about %s elements of %s until one passes its test.",
        AS_COUNT(round(body->runs)), wording_loop(finding, loop), AS_COUNT(round(elements)), data);
    if (is_summing) {
        issue_add_advice(
            issue,
            "Store the running sums of %s whenever it has changed. If no element is negative, bisect them "
            "for the first that passes. A sum that is counted down rounds otherwise.",
            data);
        wording_show(finding, issue, NULL, &example, 0);
        return;
    }
    issue_add_advice(
        issue,
        "If %s is sorted, bisect it for the first element that passes. Otherwise build a hash table or a "
        "sorted index of it whenever it has changed, which gives the first such element for each key.",
        data);
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_SEARCH, .levels = AT_TIMED_CORE, .judge = judge);
