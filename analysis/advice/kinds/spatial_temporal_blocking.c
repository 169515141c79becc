#include "analysis/advice/crossing.h"

#include <math.h>

static const struct issue_example example = {
    .c = {"for (i...) for (j...) for (k...) c[i][j] += a[i][k] * b[k][j];",
          "for (kk = 0; kk < n; kk += @N@)\n"
          "  for (jj = 0; jj < n; jj += @N@)\n"
          "    for (i = 0; i < n; i++)\n"
          "      for (k = kk; k < min(kk + @N@, n); k++)\n"
          "        for (j = jj; j < min(jj + @N@, n); j++) c[i][j] += a[i][k] * b[k][j];"},
    .fortran = {"do j...; do i...; do k...; c(i, j) = c(i, j) + a(i, k) * b(k, j)",
                "do kk = 1, n, @N@\n"
                "  do ii = 1, n, @N@\n"
                "    do j = 1, n\n"
                "      do k = kk, min(kk + @N@ - 1, n)\n"
                "        do i = ii, min(ii + @N@ - 1, n)\n"
                "          c(i, j) = c(i, j) + a(i, k) * b(k, j)"},
};

static const struct issue_kind kind = {
    .name = "spatial-temporal-blocking",
    .title = "Lines are half used, and fetched again on every pass",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .explanation = "Two losses meet in one nest, as in a matrix product written with inner products. The "
                   "inner loop crosses an array's lines, so each is evicted before the rest of it is used. "
                   "An outer loop then passes over the whole array again, and fetches it all once more.\n\n"
                   "spot reports a nest that shows both, and that moves on through some other array from "
                   "pass to pass. If an interchange cures the first loss, loop-nesting reports that, and "
                   "this issue counts only what tiling saves on top.\n\n"
                   "Tile the loops so that one tile of each array fits the cache, and do all passes over a "
                   "tile before going to the next. Where the nest is a standard operation, a tuned library "
                   "such as BLAS already does this.",
    .example = &example,
    .example_number = 64,
};

/* Whether one column of the flow's own array meets each of the others. */
static bool holds_a_column(const struct finding *finding, const struct group_flow *flow)
{
    FOR_EACH_FLOW (finding, other)
        if (other != flow && other->group->object == flow->group->object && flow_matters(other) &&
            group_walks_an_array(other->group) && group_stands_still(other->group, 1))
            return true;
    return false;
}

/* A nearer cache may lose the rest of each line while this one keeps it. */
static bool is_crossed(const struct finding *finding, const struct group_flow *flow,
                       struct crossing *crossing)
{
    return crossing_wastes_lines(finding, flow, crossing) ||
           (flow->is_reordered && crossing_by_strides(finding, flow, crossing));
}

/* Tiles reorder every loop out to the one that makes the passes, unless those are independent. */
static struct interchange_legality tiling_legality(const struct finding *finding,
                                                   const struct group_flow *flow, struct crossing crossing)
{
    const struct program_loop *passes =
        returns_pass_loop(finding, flow, flow_passes(finding, flow) * finding->nests->ranks);
    if (passes && passes->function == flow->group->loop->function &&
        (!crossing.along || passes->depth < crossing.along->depth))
        crossing.along = legality_of_blocking(finding->report, flow->group->loop, passes).legality.verdict ==
                                 LEGAL_SEEMINGLY
                             ? crossing.along
                             : passes;
    return crossing_legality(finding, flow, &crossing);
}

static bool has_both_losses(const struct finding *finding)
{
    struct crossing crossing;
    FOR_EACH_FLOW (finding, flow)
        if (flow_matters(flow) && is_crossed(finding, flow, &crossing) &&
            flow_passes(finding, flow) > COUNT_TOLERANCE &&
            (nest_moves_on(finding, flow) || holds_a_column(finding, flow)) &&
            tiling_legality(finding, flow, crossing).legality.verdict != LEGAL_NOT)
            return true;
    return false;
}

/* Tiles fetch an array once for each tile that passes it, and never less than once. */
static double share_kept(const struct finding *finding, const struct group_flow *flow, long side)
{
    return fmin(1, fmax(2.0 / (double)side, 1 / flow_passes(finding, flow)));
}

static void judge(struct finding *finding)
{
    if (!has_both_losses(finding))
        return;
    struct crossing crossing;
    const struct group_flow *crossed = NULL;
    bool follows_interchange = false;
    FOR_EACH_FLOW (finding, flow) {
        bool crosses = is_crossed(finding, flow, &crossing);
        if (!flow_matters(flow) || !flow_is_regular(flow) ||
            (!crosses && returns_to_own_lines(finding, flow).temporal < CLEAR_REUSE))
            continue;
        double kept = share_kept(finding, flow, nest_tile_side(finding, flow)) *
                      (crosses && !flow->has_cause ? 1 - crossing.wasted : 1);
        follows_interchange |= flow->is_reordered && finding->nest->has_cause;
        crossed = crosses ? flow : crossed;
        finding_blame(
            finding, flow,
            (struct relief){.fetches = 1 - kept, .writebacks = 1 - kept, .is_cause = true, .reorders = true});
    }
    struct issue *issue = finding_issue(finding);
    if (!issue || !crossed || !is_crossed(finding, crossed, &crossing) ||
        tiling_legality(finding, crossed, crossing).legality.verdict == LEGAL_NOT)
        return;
    crossing_describe(finding, issue, crossed, &crossing);
    issue_add_evidence(issue,
                       "The nest also passes over that array %s times, and finds none of it left in %s.",
                       AS_COUNT(round(flow_passes(finding, crossed))), finding->cache);
    long side = nest_tile_side(finding, crossed);
    issue_add_advice(issue,
                     "Tile the loops, with tiles of %ld x %ld elements, and finish all passes over one tile "
                     "before the next.",
                     side, side);
    if (follows_interchange)
        issue_add_advice(issue, "The saving here comes on top of that of loop-nesting.");
    crossing_add_legality(finding, issue, tiling_legality(finding, crossed, crossing));
    wording_show(finding, issue, finding->nest->root, &example, side);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_TILING_BOTH, .levels = AT_EVERY_LEVEL, .sizes_blocks = true,
                   .judge = judge);
