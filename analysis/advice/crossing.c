#include "analysis/advice/crossing.h"

#include "analysis/advice/code/compiling.h"
#include "analysis/advice/code/subscripts.h"
#include "analysis/base/numbers.h"
#include "analysis/model/program/variable_names.h"

/* The level that crosses may be the second, around a short walk along a record's fields. */
static double across_bytes(const struct access_group *group, double line_bytes)
{
    bool has_short_runs = fabs(group->strides[0].bytes) * group->strides[0].trips < line_bytes;
    return has_short_runs ? fabs(group->strides[1].bytes) : group_step_bytes(group);
}

const struct program_loop *crossing_inner_loop(const struct finding *finding,
                                               const struct access_group *group)
{
    return group->loop->is_loop || !finding->nest->calling_loop ? group->loop : finding->nest->calling_loop;
}

/* The loop further out whose index is the access's fastest subscript; NULL if the source does not tell. */
static const struct program_loop *along_by_text(const struct finding *finding,
                                                const struct access_group *group)
{
    const char *text = variable_access_text(finding->report, group->place.code);
    const char *own = variable_loop_index(finding->report, group->loop->code);
    if (!text || !own || !subscripts_use(text, own))
        return NULL;
    bool is_fortran = compiling_of(finding->report, group->loop).is_fortran;
    for (const struct program_loop *loop = group->loop->parent;
         loop && !subscripts_run_along(text, own, is_fortran); loop = loop->parent) {
        const char *index = variable_loop_index(finding->report, loop->code);
        if (index && subscripts_run_along(text, index, is_fortran))
            return loop;
    }
    return NULL;
}

static const struct program_loop *find_along(const struct finding *finding, const struct access_group *group,
                                             const struct crossing *crossing)
{
    const struct program_loop *inner = crossing_inner_loop(finding, group), *parent = inner->parent;
    const struct program_loop *named = along_by_text(finding, group);
    if (named)
        return named;
    const struct program_loop *counted =
        nests_loop_running(finding->nests, parent, group_steps(group) / crossing->column_steps);
    if (counted)
        return counted;
    /* The loop around a parallel region is not the one that the region shares out. */
    const struct functions_row *function =
        FIND_ROW(finding->report->run, functions, .function = inner->function);
    if (!parent && inner == group->loop)
        return function && function->is_outlined ? NULL : finding->nest->calling_loop;
    for (size_t level = 1; parent && level < crossing->level; level++)
        parent = parent->parent;
    return parent;
}

bool crossing_by_strides(const struct finding *finding, const struct group_flow *flow,
                         struct crossing *crossing)
{
    const struct access_group *group = flow->group;
    double line_bytes = finding->target->line_bytes, steps = 1;
    for (size_t level = 1; group->pattern == PATTERN_STRIDED && level < STRIDE_LEVELS; level++) {
        const struct stride *stride = &group->strides[level];
        steps *= group->strides[level - 1].trips;
        if (below_or_unknown(stride->share, MOST))
            break;
        if (stride->bytes == 0 ||
            at_least_or_unknown(fabs(stride->bytes), fmin(line_bytes, across_bytes(group, line_bytes))))
            continue;
        *crossing = (struct crossing){.level = level,
                                      .along_bytes = fabs(stride->bytes),
                                      .column_steps = steps,
                                      .row_steps = stride->trips_is_lower_bound ? INFINITY : stride->trips};
        crossing->along = find_along(finding, group, crossing);
        return true;
    }
    return false;
}

/* A stencil comes back to the very bytes of the column before. It differs from passes over partly used
 * records in that a cache which held a few columns would use whole lines. */
static bool reads_earlier_columns(const struct finding *finding, const struct group_flow *flow,
                                  struct returns returns)
{
    struct cache_target larger = cache_target_plain(NEAR_REUSE_SPAN * returns.distance_bytes);
    if (returns.temporal < CLEAR_REUSE ||
        at_least_or_unknown(larger.bytes, object_bytes(flow->group->object)) ||
        below_or_unknown(across_bytes(flow->group, LINE_BYTES), LINE_BYTES))
        return false;
    struct traffic sum = {0};
    FOR_EACH_FLOW (finding, other)
        if (other->group->object == flow->group->object) {
            struct traffic traffic = group_traffic(other->group, &larger);
            traffic_add(&sum, &traffic);
        }
    return traffic_fetch_utilization(&sum) > FULL_UTILIZATION;
}

/* Columns of changing length, or too long for a burst to see two of them, still show in the reuses. */
static bool reuses_cross_rows(const struct finding *finding, const struct group_flow *flow,
                              struct crossing *crossing)
{
    const struct access_group *group = flow->group;
    struct returns returns = returns_to_own_lines(finding, flow);
    double line_bytes = finding->target->line_bytes;
    double along_bytes = traffic_fetch_utilization(&flow->traffic) * line_bytes;
    bool comes_back_beside = returns.spatial >= CLEAR_REUSE && returns.spatial >= returns.temporal;
    if (!isfinite(returns.distance_bytes) ||
        !(comes_back_beside || reads_earlier_columns(finding, flow, returns)) ||
        at_most_or_unknown(across_bytes(group, line_bytes), along_bytes))
        return false;
    double nest_lines = returns.distance_bytes / line_bytes;
    *crossing = (struct crossing){.along_bytes = along_bytes,
                                  .column_steps = nest_lines * group_steps(group) /
                                                  flow->nest->fetches[flow->level->index],
                                  .row_steps = INFINITY};
    crossing->along = find_along(finding, group, crossing);
    return true;
}

/* Columns too long for any window: the bursts found an instruction in different ones, and the nest uses most
 * of the array. */
static bool offsets_cross_rows(const struct finding *finding, const struct group_flow *flow,
                               struct crossing *crossing)
{
    const struct access_group *group = flow->group;
    const struct group_member *member = &g_array_index(group->members, struct group_member, 0);
    double row_bytes = group_step_bytes(group);
    double along_bytes = traffic_fetch_utilization(&flow->traffic) * finding->target->line_bytes;
    double shift_bytes = fmod(fabs(member->last_offset - member->first_offset), row_bytes);
    if (!returns_are_unseen(finding, flow) || none_or_unknown(shift_bytes) ||
        at_most_or_unknown(flow_passes(finding, flow), MOST) || at_most_or_unknown(row_bytes, along_bytes) ||
        (group->strides[1].share >= MOST && !group->strides[0].trips_is_lower_bound))
        return false;
    *crossing = (struct crossing){.along_bytes = along_bytes,
                                  .column_steps = object_bytes(group->object) / fabs(group->strides[0].bytes),
                                  .row_steps = INFINITY};
    crossing->along = find_along(finding, group, crossing);
    return true;
}

/* Where windows saw neither the next column nor a return to a line, the subscripts may still tell. */
static bool text_crosses_rows(const struct finding *finding, const struct group_flow *flow,
                              struct crossing *crossing)
{
    const struct access_group *group = flow->group;
    const struct program_loop *along = along_by_text(finding, group);
    if (!along || nests_iterations(finding->nests, group->loop) == 0)
        return false;
    double columns = nests_iterations(finding->nests, along);
    *crossing = (struct crossing){.along_bytes = group_element_bytes(group),
                                  .column_steps =
                                      columns > 0 ? group_steps(group) / columns : group->strides[0].trips,
                                  .row_steps = INFINITY,
                                  .along = along};
    return across_bytes(group, finding->target->line_bytes) > crossing->along_bytes;
}

bool crossing_in_cache(const struct finding *finding, const struct group_flow *flow,
                       struct crossing *crossing)
{
    return flow->group->pattern == PATTERN_STRIDED && !flow_is_prefetch(flow) &&
           across_bytes(flow->group, LINE_BYTES) >= LINE_BYTES &&
           (crossing_by_strides(finding, flow, crossing) || text_crosses_rows(finding, flow, crossing));
}

bool crossing_wastes_lines(const struct finding *finding, const struct group_flow *flow,
                           struct crossing *crossing)
{
    double line_bytes = finding->target->line_bytes, utilization = traffic_fetch_utilization(&flow->traffic);
    if (flow->group->pattern != PATTERN_STRIDED || flow_is_prefetch(flow) ||
        at_least_or_unknown(utilization, POOR_UTILIZATION) ||
        !(crossing_by_strides(finding, flow, crossing) || reuses_cross_rows(finding, flow, crossing) ||
          offsets_cross_rows(finding, flow, crossing) || text_crosses_rows(finding, flow, crossing)))
        return false;
    /* Records that are only partly used stay so. */
    double lines_left = crossing->along_bytes / fmin(line_bytes, across_bytes(flow->group, line_bytes));
    bool is_short_row = across_bytes(flow->group, line_bytes) < line_bytes;
    crossing->wasted = 1 - (is_short_row ? utilization : fmax(utilization, lines_left));
    return crossing->wasted > 0;
}

void crossing_describe(struct finding *finding, struct issue *issue, const struct group_flow *flow,
                       const struct crossing *crossing)
{
    const struct access_group *group = flow->group;
    issue_add_evidence(issue, "In %s, %s steps %s at a time, while %s walks along the lines.",
                       wording_loop(finding, crossing_inner_loop(finding, group)),
                       wording_access(finding, group, 0),
                       AS_BYTES(across_bytes(group, finding->target->line_bytes)),
                       crossing->along ? wording_loop(finding, crossing->along) : "a loop further out");
    if (crossing->wasted > 0)
        issue_add_evidence(issue,
                           "So %s of these accesses fetch a line into %s, and only %s of each line is used "
                           "before its eviction.",
                           AS_SHARE(fmin(traffic_fetch_ratio(&flow->traffic), 1)), finding->cache,
                           AS_SHARE(traffic_fetch_utilization(&flow->traffic)));
}

/* How far a group has moved after `steps` of its own. */
static double distance_after(const struct access_group *group, double steps)
{
    for (size_t level = 0; level < STRIDE_LEVELS; level++) {
        const struct stride *stride = &group->strides[level];
        bool is_last_known = level + 1 == STRIDE_LEVELS || isnan(group->strides[level + 1].bytes);
        if (is_last_known || at_most_or_unknown(steps, MOST * stride->trips))
            return fabs(stride->bytes) * fmax(steps, 1);
        steps /= stride->trips;
    }
    return NAN;
}

const struct group_flow *crossing_interchange_victim(const struct finding *finding,
                                                     const struct group_flow *flow,
                                                     const struct crossing *crossing)
{
    const struct group_flow *harmed = NULL;
    double columns_bytes = 0, line_bytes = finding->target->line_bytes;
    double columns = group_steps(flow->group) / crossing->column_steps;
    double along_bytes = fmin(crossing->along_bytes, traffic_fetch_utilization(&flow->traffic) * line_bytes);
    double row_steps = across_bytes(flow->group, line_bytes) / along_bytes;
    FOR_EACH_FLOW (finding, other) {
        const struct access_group *group = other->group;
        /* A vector that is walked once for each column stands still after the interchange. */
        if (group->loop != flow->group->loop || group->pattern != PATTERN_STRIDED ||
            group->strides[0].bytes == 0 || group->accesses < MIN_FLOW_SHARE * flow->group->accesses ||
            traffic_fetch_utilization(&other->traffic) < POOR_UTILIZATION ||
            object_bytes(group->object) * finding->nests->ranks <
                COUNT_TOLERANCE * fabs(group->strides[0].bytes) * group_steps(group) / columns)
            continue;
        if (distance_after(group, group_steps(group) / columns) >= line_bytes) {
            columns_bytes += row_steps * line_bytes;
            harmed = !harmed || other->fetches > harmed->fetches ? other : harmed;
        }
    }
    /* Short rows would stay in the cache whichever way they are walked. */
    return columns_bytes > BLOCK_FILL * finding->nests->levels[0].target.bytes ? harmed : NULL;
}

struct interchange_legality crossing_legality(const struct finding *finding, const struct group_flow *flow,
                                              const struct crossing *crossing)
{
    const struct program_loop *inner = crossing_inner_loop(finding, flow->group);
    const struct program_loop *along = crossing->along ? crossing->along : inner->parent;
    return along ? legality_of_interchange(finding->report, flow->group->loop, along)
                 : (struct interchange_legality){0};
}

static void advise_on_statements(struct finding *finding, struct issue *issue,
                                 const struct interchange_legality *legal, const unsigned *lines,
                                 const char *where)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    for (int i = 0; i < MAX_BETWEEN_LINES && lines[i]; i++)
        g_ptr_array_add(numbers, (void *)wording_keep(finding, "%u", lines[i]));
    if (numbers->len)
        issue_add_advice(issue, "%s move line%s %s out, into a loop of %s own %s the nest.",
                         lines == legal->lines_after && legal->lines_before[0] ? "Likewise" : "First",
                         numbers->len > 1 ? "s" : "", wording_list(finding, numbers),
                         numbers->len > 1 ? "their" : "its", where);
}

void crossing_add_legality(struct finding *finding, struct issue *issue, struct interchange_legality legal)
{
    advise_on_statements(finding, issue, &legal, legal.lines_before, "before");
    advise_on_statements(finding, issue, &legal, legal.lines_after, "after");
    if (legal.reorders_sum)
        issue_add_advice(issue, "A sum then gets its terms in another order, which changes its rounding.");
    wording_add_legality(finding, issue, &legal.legality);
}
