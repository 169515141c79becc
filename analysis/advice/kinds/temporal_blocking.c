#include "analysis/advice/placing.h"
#include "analysis/advice/returns.h"
#include "analysis/model/dependence/distances.h"

#include <math.h>

static const struct issue_example strips = {
    .c = {"for (p = 0; p < passes; p++)\n"
          "    for (i = 0; i < n; i++) use(p, a[i]);",
          "for (ii = 0; ii < n; ii += @N@)\n"
          "    for (p = 0; p < passes; p++)\n"
          "        for (i = ii; i < min(ii + @N@, n); i++) use(p, a[i]);"},
    .fortran = {"do p = 1, passes\n"
                "  do i = 1, n; call use(p, a(i))",
                "do ii = 1, n, @N@\n"
                "  do p = 1, passes\n"
                "    do i = ii, min(ii + @N@ - 1, n); call use(p, a(i))"},
};

static const struct issue_example tiles = {
    .c = {"for (p...) for (i...) for (j...) use(p, a[i][j]);",
          "for (ii = 0; ii < n; ii += @N@)\n"
          "  for (jj = 0; jj < n; jj += @N@)\n"
          "    for (p = 0; p < passes; p++)\n"
          "      for (i = ii; i < min(ii + @N@, n); i++)\n"
          "        for (j = jj; j < min(jj + @N@, n); j++) use(p, a[i][j]);"},
    .fortran = {"do p...; do j...; do i...; call use(p, a(i, j))",
                "do jj = 1, n, @N@\n"
                "  do ii = 1, n, @N@\n"
                "    do p = 1, passes\n"
                "      do j = jj, min(jj + @N@ - 1, n)\n"
                "        do i = ii, min(ii + @N@ - 1, n); call use(p, a(i, j))"},
};

static const struct issue_example panels = {
    .c = {"for (k = 0; k < n; k++)\n"
          "    for (i = k + 1; i < n; i++) update(a[i], a[k]);",
          "for (kk = 0; kk < n; kk += @N@) {\n"
          "    finish_panel(kk, kk + @N@);   /* as before, on these alone */\n"
          "    for (i = kk + @N@; i < n; i++)\n"
          "        for (k = kk; k < kk + @N@; k++) update(a[i], a[k]);\n"
          "}"},
    .fortran = {"do k = 1, n\n"
                "  do j = k + 1, n; call update(a(:, j), a(:, k))",
                "do kk = 1, n, @N@\n"
                "  call finish_panel(kk, kk + @N@ - 1)   ! as before, on these alone\n"
                "  do j = kk + @N@, n\n"
                "    do k = kk, kk + @N@ - 1; call update(a(:, j), a(:, k))"},
};

static const struct issue_kind kind = {
    .name = "temporal-blocking",
    .title = "The same data is fetched again on every pass",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "A nest passes over more data than the cache holds, and then passes over it again. By then the start "
        "is evicted, so every pass fetches everything. Matrix products, all-pairs interactions, elimination "
        "and repeated searches behave like this.\n\n"
        "spot records which instruction touched each fetched line last, and how much data came in between. "
        "It reports a nest that returns to the same bytes after their eviction. If nothing but the pass "
        "number changes between passes, they are probably time steps; the issue then says so and ranks "
        "lower, as spot cannot see whether their order may change.\n\n"
        "Cut the data into blocks that fit the cache, and do all passes over one block before the next. "
        "Elimination applies a panel of pivots in one sweep. A stencil needs overlapping or skewed blocks.",
    .example = &strips,
    .other_examples = {&panels},
    .example_number = 64,
};

#define MIN_PANEL_ROWS 8
#define MAX_PANEL_ROWS 128

/* How a nest comes back to a flow's data. */
struct repeated_passes {
    struct returns returns;
    double count;
    const struct program_loop *loop; /* that makes them; NULL if unknown */
    double chance;
    struct blocking_legality legal;
};

/* Whether the loop that makes the passes also runs other code that would have to join the blocks. */
static bool other_work_intervenes(const struct finding *finding, const struct program_loop *loop)
{
    size_t level = finding->level->index;
    double others = 0;
    FOR_EACH_IN (finding->nests->all, struct loop_nest, nest)
        if (nest != finding->nest && nest->fetches[level] > 0 &&
            position_is_inside(nest->position, loop->code))
            others += nest->fetches[level];
    return others > INTERVENING_SHARE * finding->nest->fetches[level] ||
           nests_exchange_inside(finding->nests, loop);
}

/* The held row, if it is one of the flow's own array and the nest changes the others, as elimination and
 * orthogonalisation do. */
static const struct group_flow *pivot_row(const struct finding *finding, const struct group_flow *flow)
{
    const struct group_flow *row = nest_held_row(finding);
    bool is_of_own_array = row && row->group->object == flow->group->object;
    return is_of_own_array && row->group->writes == 0 && nest_writes(finding->nest, flow->group->object)
               ? row
               : NULL;
}

/* Whether the nest only reads, and nothing changes its arrays once they are filled. */
static bool reads_constants(const struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow) {
        if (!flow_matters(flow))
            continue;
        FOR_EACH_IN (flow->group->object->groups, const struct access_group, group) {
            const struct group_flow *other = nests_flow(finding->nests, group, flow->level);
            if (group->writes > 0 && (other->nest == flow->nest || !flow_initializes(finding, other)))
                return false;
        }
    }
    return true;
}

/* Windows easily miss the few accesses between two long passes, but the machine code shows a result for each.
 */
static bool may_be_searches(const struct finding *finding, const struct repeated_passes *passes)
{
    if (!finding->nests->has_windows || !passes->loop || passes->loop->depth < finding->nest->root->depth ||
        !reads_constants(finding))
        return false;
    FOR_EACH_IN (machine_code_bodies(finding->report, passes->loop), const struct machine_body, body)
        FOR_EACH_ELEMENT (body->operations, const struct machine_operation, operation)
            if (operation->loop == passes->loop &&
                (operation->row->traits & (OPERATION_STORES | OPERATION_LOCAL)) == OPERATION_STORES)
                return true;
    return passes->loop->work.writes > 0 &&
           passes->loop->work.reads > COUNT_TOLERANCE * nests_iterations(finding->nests, passes->loop);
}

static double chance_of_blocking(const struct finding *finding, const struct group_flow *flow,
                                 const struct repeated_passes *passes)
{
    const struct access_group *group = flow->group;
    if (nest_moves_on(finding, flow) || pivot_row(finding, flow))
        return 1;
    if (may_be_searches(finding, passes))
        return SEARCH_CHANCE;
    /* What is left are time steps and a solver's iterations. Only memory is slow enough to be worth a
     * doubtful redesign, and an indexed sweep or one of several needs all of the sweep before it. */
    if (!finding->level->is_last || finding->nest->has_cause || passes->count < MANY_PASSES ||
        nest_irregular_share(finding) > MIN_FLOW_SHARE || nest_held_row(finding) ||
        (passes->loop && other_work_intervenes(finding, passes->loop)))
        return 0;
    bool reuses_neighbours = group->reads * group->access_bytes > STENCIL_READS * flow->traffic.used_bytes;
    return reuses_neighbours ? STENCIL_CHANCE : REPETITION_CHANCE;
}

/* Passes that only overwrite an array would undo each other if they were blocked. */
static bool nest_reads(const struct finding *finding, const struct data_object *object)
{
    FOR_EACH_FLOW (finding, flow)
        if (flow->group->object == object && flow->group->reads > 0)
            return true;
    return false;
}

static bool returns_after_eviction(const struct finding *finding, const struct group_flow *flow,
                                   struct repeated_passes *passes)
{
    if (flow->is_reordered || !flow_is_regular(flow) || flow_is_prefetch(flow) || !flow_matters(flow))
        return false;
    passes->returns = returns_to_own_lines(finding, flow);
    if (passes->returns.temporal < CLEAR_REUSE || !isfinite(passes->returns.distance_bytes))
        return false;
    double fetched_bytes = finding->nest->fetches[finding->level->index] * finding->target->line_bytes;
    passes->count = fetched_bytes / passes->returns.distance_bytes / finding->nests->ranks;
    passes->loop = returns_pass_loop(finding, flow, passes->count * finding->nests->ranks);
    passes->chance = chance_of_blocking(finding, flow, passes);
    if (passes->chance == 0)
        return false;
    passes->legal = legality_of_blocking(finding->report, flow->group->loop, passes->loop);
    if (passes->legal.legality.verdict == LEGAL_UNSEEN && may_be_searches(finding, passes))
        passes->legal.legality.verdict = LEGAL_SEEMINGLY;
    /* Panels of pivots keep the order in which each element is updated. */
    return passes->legal.legality.verdict != LEGAL_NOT || pivot_row(finding, flow);
}

static long power_of_two_below(double value)
{
    return lround(exp2(floor(log2(fmax(value, 1)))));
}

/* With the unused rest of its record. */
static double element_bytes(const struct group_flow *flow)
{
    double bytes = group_element_bytes(flow->group) / traffic_fetch_utilization(&flow->traffic);
    double step_bytes = group_step_bytes(flow->group);
    return flow->group->access_bytes <= sizeof(double) && step_bytes <= RECORD_BYTES ? fmax(bytes, step_bytes)
                                                                                     : bytes;
}

/* Elements of the lead flow in a strip that, with what else the nest fetches meanwhile, suits the cache. */
static long strip_length(const struct finding *finding)
{
    const struct group_flow *lead = finding->lead;
    double own_share = lead->traffic.fetches / finding->nest->fetches[finding->level->index];
    const struct data_object *object = lead->group->object;
    /* Arrays from one line of allocation make one flow. */
    double arrays = object_is_one_array(object)
                        ? fmin(fmax(object->live_bytes / object->bytes, 1), lead->group->members->len)
                        : 1;
    return power_of_two_below(FULLEST_CACHE * finding->target->bytes * own_share / arrays /
                              element_bytes(lead));
}

static void advise_panels(struct finding *finding, struct issue *issue, const struct group_flow *pivot)
{
    const struct stride *along = &pivot->group->strides[0];
    double row_bytes = fmax(fabs(along->bytes) * along->trips, fabs(finding->lead->group->strides[1].bytes));
    long rows = CLAMP(power_of_two_below(FULLEST_CACHE * finding->target->bytes / row_bytes), MIN_PANEL_ROWS,
                      MAX_PANEL_ROWS);
    issue_add_advice(
        issue,
        "Work in blocks of %ld pivots. First bring the rows of those pivots up to date with each other, as "
        "now. Then take each other row once, and apply all %ld to it in their order. If a pivot is searched "
        "for in its column, do the steps of the block on its own columns first, in all rows.",
        rows, rows);
    wording_show(finding, issue, NULL, &panels, rows);
}

static void advise(struct finding *finding, struct issue *issue, const struct repeated_passes *passes)
{
    const struct group_flow *pivot = pivot_row(finding, finding->lead);
    if (pivot) {
        advise_panels(finding, issue, pivot);
        return;
    }
    bool is_tiled = nest_held_row(finding);
    long size = is_tiled ? nest_tile_side(finding, finding->lead) : strip_length(finding);
    const char *how_many = finding->chance < 1 ? "several" : "all";
    if (is_tiled)
        issue_add_advice(
            issue,
            "Work in blocks of %ld x %ld elements of %s, and do %s passes over one block before the next.",
            size, size, wording_data(finding, finding->lead->group), how_many);
    else
        issue_add_advice(
            issue,
            "Work in blocks of %ld elements of %.0f bytes, and do %s passes over one block before the next.",
            size, element_bytes(finding->lead), how_many);
    if (passes->legal.legality.verdict == LEGAL_IF_ADAPTED)
        issue_add_advice(
            issue,
            "As %s, each pass must stop %s short of where the pass before it stopped: skew the blocks.",
            wording_dependence(finding, &passes->legal.legality), AS_BYTES(passes->legal.reach_bytes));
    if (finding->chance < 1)
        issue_add_advice(issue, "If a pass needs a result of the one before, such as a sum or the value at a "
                                "probe, or only repeats a benchmark, leave the loop as it is.");
    wording_add_legality(finding, issue, &passes->legal.legality);
    wording_show(finding, issue, passes->loop, is_tiled ? &tiles : &strips, size);
}

static void describe(struct finding *finding, struct issue *issue, const struct repeated_passes *passes)
{
    issue_add_evidence(issue,
                       "The nest fetches %s of %s into %s, and %s of that it had fetched on an earlier pass. "
                       "Keeping the data from one pass to the next would take a cache of %s or more.",
                       AS_BYTES(finding->traffic.fetched_bytes), wording_blamed_data(finding), finding->cache,
                       AS_SHARE(passes->returns.temporal), AS_BYTES(passes->returns.distance_bytes));
    if (passes->loop) {
        finding_set_other(issue, passes->loop, &passes->loop->place);
        issue_add_evidence(issue, "The passes are the iterations of %s.",
                           wording_loop(finding, passes->loop));
    }
}

static void judge(struct finding *finding)
{
    if (nest_reuses_well(finding) || nest_is_reordered(finding))
        return;
    struct repeated_passes passes;
    double chance = 0;
    FOR_EACH_FLOW (finding, flow)
        if (nest_reads(finding, flow->group->object) && returns_after_eviction(finding, flow, &passes))
            chance = fmax(chance, passes.chance);
    FOR_EACH_FLOW (finding, flow) {
        if (chance == 0 || !returns_after_eviction(finding, flow, &passes) ||
            (chance == 1 && passes.chance < 1))
            continue;
        double kept = nest_held_row(finding) ? 2.0 / (double)nest_tile_side(finding, flow) : 0;
        double saved = passes.returns.temporal * (1 - kept);
        finding_blame(
            finding, flow,
            (struct relief){
                .fetches = saved, .writebacks = saved, .is_cause = true, .is_tentative = chance < 1});
    }
    finding->chance = chance;
    struct issue *issue = finding_issue(finding);
    if (!issue || !returns_after_eviction(finding, finding->lead, &passes))
        return;
    describe(finding, issue, &passes);
    advise(finding, issue, &passes);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_BLOCKING, .levels = AT_OUTER_LEVELS, .sizes_blocks = true,
                   .judge = judge);
