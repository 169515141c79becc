#include "analysis/advice/code/compiling.h"
#include "analysis/advice/kinds/nesting_plan.h"
#include "analysis/model/program/variable_names.h"

static const struct issue_example example = {
    .c = {"for (j = 0; j < m; j++)\n"
          "    for (i = 0; i < n; i++) use(a[i][j]);",
          "for (i = 0; i < n; i++)\n"
          "    for (j = 0; j < m; j++) use(a[i][j]);"},
    .fortran = {"do i = 1, n\n"
                "  do j = 1, m; call use(a(i, j))",
                "do j = 1, m\n"
                "  do i = 1, n; call use(a(i, j))"},
};

static const struct issue_example copying = {
    .c = {"for (i...) for (j...) use(i, a[j][k]);", "for (j...) column[j] = a[j][k];\n"
                                                    "for (i...) for (j...) use(i, column[j]);"},
    .fortran = {"do i...; do j...; call use(i, a(k, j))", "row = a(k, :)\n"
                                                          "do i...; do j...; call use(i, row(j))"},
};

static const struct issue_kind kind = {
    .name = "loop-nesting",
    .title = "The loops are nested the wrong way round",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "An array with several indices lies in memory row after row in C, and column after column in "
        "Fortran. If the inner loop runs over another index, each access lands in a different cache line. "
        "When the outer loop comes back for the next element of that line, the line is gone, so it is "
        "fetched once for every element. Even a column that stays in the cache keeps the loop from using "
        "vectors.\n\n"
        "spot reports an inner loop that steps across lines while a loop around it steps along them. It "
        "works out the time after each remedy that the dependences allow, and advises the best.\n\n"
        "Interchange the two loops, so that the innermost one runs over the last index in C or the first in "
        "Fortran. A sum that the inner loop kept in a scalar becomes an array of sums. If the same column is "
        "walked again and again, copy it once. If dependences forbid both, keep a transposed copy.",
    .example = &example,
    .other_examples = {&copying},
};

static void advise_interchange(struct finding *finding, struct issue *issue, const struct nesting_plan *plan)
{
    const struct program_loop *inner = crossing_inner_loop(finding, finding->lead->group),
                              *along = plan->crossing.along;
    if (!along)
        issue_add_advice(issue,
                         "Interchange %s and the loop around it that picks the next element of each line, so "
                         "that the latter is innermost.",
                         wording_loop(finding, inner));
    else if (along == inner->parent || along->function != inner->function)
        issue_add_advice(issue, "Interchange %s and %s, so that the latter is innermost.",
                         wording_loop(finding, inner), wording_loop(finding, along));
    else
        issue_add_advice(
            issue, "Interchange the loops: move %s innermost, inside %s, and keep the others in their order.",
            wording_loop(finding, along), wording_loop(finding, inner));
    const struct chain *chain = &loop_code_of(finding->report, inner)->chains.longest;
    if (chain->kind > CHAIN_COUNTER && !chain->is_through_memory)
        issue_add_advice(issue,
                         "If the inner loop keeps a running value in a scalar, that becomes an array.");
    /* Windows may miss what runs once for each inner loop. */
    if (along && along == inner->parent && inner->place.line > along->place.line + 1 &&
        !plan->legal.lines_before[0])
        issue_add_advice(issue, "What the outer loop stores before or after the inner one gets a loop of its "
                                "own, before or after the nest.");
    crossing_add_legality(finding, issue, plan->legal);
    wording_show(finding, issue, along, &example, 0);
}

static void advise_copy(struct finding *finding, struct issue *issue, const struct nesting_plan *plan)
{
    const struct access_group *group = finding->lead->group;
    const char *data = wording_data(finding, group),
               *access = variable_access_text(finding->report, group->place.code)
                             ? wording_access(finding, group, 0)
                             : "the access that takes those steps";
    issue->title = "The inner loop walks an array the wrong way";
    if (plan->remedy == REMEDY_COLUMN) {
        issue_add_evidence(issue, "Each trip of %s walks the same column again.",
                           wording_loop(finding, group->loop->parent));
        issue_add_advice(issue,
                         "Copy that column of %s into a contiguous array once, just before %s, and read the "
                         "copy in place of %s. Nothing was seen to write the column in between.",
                         data, wording_loop(finding, group->loop->parent), access);
    } else if (plan->remedy == REMEDY_LAYOUT) {
        issue_add_advice(issue,
                         "Store %s transposed: swap the subscripts, in the declaration and in every use.",
                         wording_blamed_data(finding));
        if (compiling_of(finding->report, group->loop).is_fortran)
            issue_add_advice(issue, "That changes the rounding of sums over the whole array.");
        finding_edits_data(finding, issue);
    } else {
        bool changes = false;
        FOR_EACH_IN (finding->flows, const struct group_flow, flow)
            changes |=
                legality_of_copy(finding->report, flow->group, nesting_copy_loop(group->loop)).verdict !=
                LEGAL_SEEMINGLY;
        issue_add_advice(issue, "Make a transposed copy of %s just before %s, and read it in place of %s.%s",
                         wording_blamed_data(finding), wording_loop(finding, nesting_copy_loop(group->loop)),
                         finding->flows->len > 1 ? "the accesses that take such steps" : access,
                         changes ? " Wherever that loop stores to the array, store to the copy too." : "");
    }
    if (plan->legal.legality.verdict == LEGAL_NOT && plan->crossing.along)
        issue_add_advice(issue, "An interchange may change the result, as %s.",
                         wording_dependence(finding, &plan->legal.legality));
    wording_show(finding, issue, plan->crossing.along ? plan->crossing.along : group->loop->parent, &copying,
                 0);
}

static void judge(struct finding *finding)
{
    struct group_flow *lead;
    struct nesting_plan plan = nesting_plan_find(finding, &lead);
    if (!lead)
        return;
    nesting_plan_blame(finding, lead, &plan);
    finding_recode(finding, lead->group->loop, &plan.after);
    struct issue *issue = finding_issue(finding);
    if (plan.crossing.wasted == 0)
        finding_rests_on(finding, issue, lead->group->traced);
    crossing_describe(finding, issue, lead, &plan.crossing);
    if (plan.crossing.wasted == 0)
        issue_add_evidence(issue, "The column stays in %s, but it is read one element at a time.",
                           finding->cache);
    if (plan.crossing.along)
        finding_set_other(issue, plan.crossing.along, &plan.crossing.along->place);
    (plan.remedy == REMEDY_INTERCHANGE ? advise_interchange : advise_copy)(finding, issue, &plan);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_NESTING, .levels = AT_EVERY_LEVEL, .judge = judge);
