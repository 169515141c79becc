#include "analysis/advice/crossing.h"

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++)\n"
          "    for (j = 0; j < n; j++) b[i][j] = a[j][i];",
          "for (ii = 0; ii < n; ii += @N@)\n"
          "  for (jj = 0; jj < n; jj += @N@)\n"
          "    for (i = ii; i < min(ii + @N@, n); i++)\n"
          "      for (j = jj; j < min(jj + @N@, n); j++) b[i][j] = a[j][i];"},
    .fortran = {"do j = 1, n\n"
                "  do i = 1, n; b(i, j) = a(j, i)",
                "do jj = 1, n, @N@\n"
                "  do ii = 1, n, @N@\n"
                "    do j = jj, min(jj + @N@ - 1, n)\n"
                "      do i = ii, min(ii + @N@ - 1, n); b(i, j) = a(j, i)"},
};

static const struct issue_kind kind = {
    .name = "spatial-blocking",
    .title = "Lines are evicted before the rest of them is used",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .explanation = "A transpose walks one array along its lines and another across them. Interchanging the "
                   "loops only swaps the victim. Each line of the crossed array gives one element and is "
                   "evicted before the next is wanted.\n\n"
                   "spot reports a nest in which the inner loop crosses one array's lines, the rest of each "
                   "line is used only after its eviction, and another array would be crossed after an "
                   "interchange. The saving is the fetches beyond one for each line.\n\n"
                   "Work in square tiles that fit the cache. Within a tile both arrays stay in the cache "
                   "until all of their lines are used. The size is not critical: anything from a few lines "
                   "up to the advised side works.",
    .example = &example,
    .example_number = 32,
};

static void judge(struct finding *finding)
{
    if (nest_is_reordered(finding))
        return;
    struct crossing crossing;
    FOR_EACH_FLOW (finding, flow)
        if (!flow->has_cause && flow_matters(flow) && crossing_wastes_lines(finding, flow, &crossing) &&
            crossing_legality(finding, flow, &crossing).legality.verdict != LEGAL_NOT)
            finding_blame(finding, flow,
                          (struct relief){.fetches = crossing.wasted,
                                          .writebacks = crossing.wasted,
                                          .is_cause = true,
                                          .reorders = true});
    struct issue *issue = finding_issue(finding);
    if (!issue || !crossing_wastes_lines(finding, finding->lead, &crossing))
        return;
    crossing_describe(finding, issue, finding->lead, &crossing);
    const struct group_flow *harmed = crossing_interchange_victim(finding, finding->lead, &crossing);
    if (harmed)
        issue_add_evidence(issue, "An interchange would only move the problem to %s.",
                           wording_data(finding, harmed->group));
    long side = nest_tile_side(finding, finding->lead);
    issue_add_advice(issue, "Tile %s and %s, with tiles of %ld x %ld elements.",
                     wording_loop(finding, crossing_inner_loop(finding, finding->lead->group)),
                     crossing.along ? wording_loop(finding, crossing.along) : "the loop around it", side,
                     side);
    crossing_add_legality(finding, issue, crossing_legality(finding, finding->lead, &crossing));
    wording_show(finding, issue, crossing.along, &example, side);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_TILING, .levels = AT_EVERY_LEVEL, .sizes_blocks = true,
                   .judge = judge);
