#include "analysis/advice/returns.h"

#include "analysis/base/numbers.h"

double object_bytes(const struct data_object *object)
{
    bool is_an_array =
        object->kind == OBJECT_GLOBAL || object->kind == OBJECT_ALLOCATION || object->kind == OBJECT_MAPPING;
    return is_an_array ? fmax(object->bytes, object->live_bytes) : NAN;
}

static double bytes_in_all_ranks(const struct finding *finding, const struct data_object *object)
{
    return object_bytes(object) * finding->nests->ranks;
}

double flow_passes(const struct finding *finding, const struct group_flow *flow)
{
    return flow->traffic.used_bytes / bytes_in_all_ranks(finding, flow->group->object);
}

double reuse_lines_beyond(const struct reuse *reuse, double cache_bytes)
{
    return reuse_beyond(reuse->same_bytes, cache_bytes) + reuse_beyond(reuse->same_line, cache_bytes);
}

/* The cache that holds `share` of those. */
static double reuse_distance_bytes(const struct reuse *reuse, double cache_bytes, double share)
{
    double lines[CACHE_SIZES + 1];
    for (size_t d = 0; d <= CACHE_SIZES; d++)
        lines[d] = reuse->same_bytes[d] + reuse->same_line[d];
    return reuse_capacity_bytes(lines, cache_bytes, share);
}

static double seen_refetches(const struct group_flow *flow)
{
    double lines = 0;
    FOR_EACH_IN (flow->group->reuses_in, struct reuse, reuse)
        lines += reuse_lines_beyond(reuse, flow->level->target.bytes);
    return lines;
}

double flow_share_of(const struct group_flow *flow, double lines)
{
    /* Reuses are of measured lines, whatever the target's are. */
    struct cache_target plain = cache_target_plain(flow->level->target.bytes);
    double whole = fmax(seen_refetches(flow), group_traffic(flow->group, &plain).fetches);
    return share_or_zero(lines, whole);
}

static bool has_other_fetches(const struct group_flow *flow)
{
    return flow_share_of(flow, seen_refetches(flow)) < NEARLY_ALL_FETCHES;
}

bool returns_are_unseen(const struct finding *finding, const struct group_flow *flow)
{
    return finding->nests->has_windows && has_other_fetches(flow);
}

bool flow_initializes(const struct finding *finding, const struct group_flow *flow)
{
    /* Page faults make the sampled counts of such a loop rough. */
    double most_passes = finding->nests->has_windows ? MANY_PASSES : REPEATED_PASSES;
    double size_bytes = bytes_in_all_ranks(finding, flow->group->object);
    if (flow->group->reads > 0 || flow_is_prefetch(flow))
        return false;
    return isnan(size_bytes) ? flow_share_of(flow, seen_refetches(flow)) < CLEAR_REUSE
                             : flow->traffic.changed_bytes < most_passes * size_bytes;
}

double nest_object_fetches(const struct finding *finding, const struct loop_nest *nest,
                           const struct data_object *object)
{
    double fetches = 0;
    FOR_EACH_IN (nest->flows[finding->level->index], struct group_flow, flow)
        fetches += flow->group->object == object ? flow->traffic.fetches : 0;
    return fetches;
}

static struct returns seen_returns(const struct finding *finding, const struct group_flow *flow)
{
    struct reuse own = {0};
    FOR_EACH_IN (flow->group->reuses_in, struct reuse, reuse) {
        const struct group_flow *from = nests_flow(finding->nests, reuse->from, flow->level);
        for (size_t d = 0; from && from->nest == flow->nest && d <= CACHE_SIZES; d++) {
            own.same_bytes[d] += reuse->same_bytes[d];
            own.same_line[d] += reuse->same_line[d];
        }
    }
    double cache_bytes = finding->target->bytes;
    double distance_bytes = reuse_distance_bytes(&own, cache_bytes, NEAR_REUSE_SHARE);
    double temporal = reuse_beyond(own.same_bytes, cache_bytes);
    if (isfinite(distance_bytes))
        temporal -= reuse_beyond(own.same_bytes, NEAR_REUSE_SPAN * distance_bytes);
    return (struct returns){flow_share_of(flow, temporal),
                            flow_share_of(flow, reuse_beyond(own.same_line, cache_bytes)), distance_bytes};
}

/* Each line is fetched for the first time once, and each fetch by other code can come before one of ours. */
static struct returns counted_returns(const struct finding *finding, const struct group_flow *flow)
{
    const struct data_object *object = flow->group->object;
    double line_bytes = finding->target->line_bytes, all = 0;
    double lines = bytes_in_all_ranks(finding, object) / line_bytes;
    double own = nest_object_fetches(finding, flow->nest, object);
    FOR_EACH_IN (object->groups, struct access_group, group)
        all += nests_flow(finding->nests, group, flow->level)->traffic.fetches;
    return (struct returns){.temporal = 1 - fmax(all - own, lines) / own,
                            .distance_bytes =
                                object_bytes(object) * flow->nest->fetches[flow->level->index] / own};
}

struct returns returns_to_own_lines(const struct finding *finding, const struct group_flow *flow)
{
    struct returns seen = seen_returns(finding, flow);
    if (!has_other_fetches(flow) || seen.spatial > CLEAR_REUSE || isnan(object_bytes(flow->group->object)))
        return seen;
    struct returns counted = counted_returns(finding, flow);
    /* Near reuses that were seen are another matter than the passes over the whole array. */
    if (seen.temporal > CLEAR_REUSE && NEAR_REUSE_SPAN * seen.distance_bytes < counted.distance_bytes)
        return seen;
    if (seen.temporal > CLEAR_REUSE)
        counted.distance_bytes = seen.distance_bytes;
    return counted.temporal > seen.temporal && counted.distance_bytes > finding->target->bytes ? counted
                                                                                               : seen;
}

const struct program_loop *returns_pass_loop(const struct finding *finding, const struct group_flow *flow,
                                             double passes)
{
    const struct program_loop *outermost = flow->group->loop;
    const struct program_loop *loop = nests_loop_running(finding->nests, outermost->parent, passes);
    if (loop)
        return loop;
    /* Count windows can miss a loop with few trips altogether. */
    while (outermost->parent && nests_iterations(finding->nests, outermost) > passes)
        outermost = outermost->parent;
    if (nests_iterations(finding->nests, outermost) <= passes)
        return outermost;
    /* A compiler may have unrolled the passes, and then the caller's loop makes too few of them. */
    const struct program_loop *caller = finding->nest->calling_loop;
    double trips =
        caller && !finding->nests->has_windows ? nests_iterations(finding->nests, caller) : INFINITY;
    return COUNT_TOLERANCE * trips >= passes ? caller : NULL;
}

static double run_bytes(const struct access_group *group)
{
    return fabs(group->strides[0].bytes) * group->strides[0].trips;
}

static bool holds_a_row(const struct access_group *group)
{
    return group_walks_an_array(group) && group_stands_still(group, 1) &&
           run_bytes(group) < MOST * object_bytes(group->object);
}

/* The bytes that a group goes over, leaving out the inner loops that stay on one part of its array. */
static double outer_bytes(const struct access_group *group)
{
    double bytes = fmax(group->reads, group->writes) * group->access_bytes;
    for (size_t level = 0; level + 1 < STRIDE_LEVELS; level++)
        if (group_stands_still(group, level) && (level == 0 || holds_a_row(group)))
            bytes /= group->strides[level].trips;
    return bytes;
}

/* The nest's passes over a whole array, in all copies of its loops. */
static double outer_passes(const struct finding *finding, const struct data_object *object)
{
    double bytes = 0;
    FOR_EACH_FLOW (finding, flow)
        bytes += flow->group->object == object && !flow_is_prefetch(flow) ? outer_bytes(flow->group) : 0;
    return bytes / bytes_in_all_ranks(finding, object);
}

/* An element of some array for each pass, used in the loop that makes the passes. */
static bool is_parameter(const struct access_group *group, const struct group_flow *flow, double passes)
{
    bool may_move = group->pattern == PATTERN_UNKNOWN ? object_bytes(group->object) > LINE_BYTES
                                                      : group_walks_an_array(group);
    return may_move && group->loop->depth < flow->group->loop->depth && group->loop->children->len > 0 &&
           group_steps(group) < COUNT_TOLERANCE * passes;
}

bool nest_moves_on(const struct finding *finding, const struct group_flow *flow)
{
    double passes = flow->traffic.fetched_bytes / bytes_in_all_ranks(finding, flow->group->object);
    if (at_most_or_unknown(flow_passes(finding, flow), SEVERAL_PASSES))
        return false;
    FOR_EACH_FLOW (finding, other) {
        const struct access_group *group = other->group;
        if (group->object == flow->group->object || (group->traits & TRAIT_STACK) || flow_is_prefetch(other))
            continue;
        bool is_busy = group->accesses > MIN_FLOW_SHARE * MIN_FLOW_SHARE * flow->group->accesses;
        if (is_busy && group_walks_an_array(group) &&
            outer_passes(finding, group->object) < MOST * flow_passes(finding, flow))
            return true;
        if (is_parameter(group, flow, passes * finding->nests->ranks))
            return true;
    }
    return false;
}

const struct group_flow *nest_held_row(const struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow)
        if (holds_a_row(flow->group) && run_bytes(flow->group) > LINE_BYTES &&
            flow->group->accesses > MIN_FLOW_SHARE * finding->nest->accesses)
            return flow;
    return NULL;
}
