#include "analysis/advice/walk.h"

#include "analysis/base/numbers.h"

#define MAX_ELEMENT_BYTES 8
#define STORE_PREFERENCE 8
#define MIN_TILED_ARRAYS 2
#define MAX_TILED_ARRAYS 8

bool flow_is_prefetch(const struct group_flow *flow)
{
    return flow->group->traits & TRAIT_PREFETCH;
}

bool flow_is_regular(const struct group_flow *flow)
{
    return flow->group->pattern == PATTERN_STRIDED || flow->group->pattern == PATTERN_NEARBY;
}

double group_steps(const struct access_group *group)
{
    double most = 0;
    FOR_EACH_ELEMENT (group->members, struct group_member, member)
        most = fmax(most, member->accesses);
    return most;
}

double group_jump_bytes(const struct access_group *group)
{
    double step_bytes = group_step_bytes(group);
    for (size_t level = 1; below_or_unknown(step_bytes, LINE_BYTES) && level < STRIDE_LEVELS; level++)
        if (fabs(group->strides[level].bytes) > step_bytes)
            step_bytes = fabs(group->strides[level].bytes);
    return step_bytes;
}

double group_element_bytes(const struct access_group *group)
{
    if (group->access_bytes >= 1 && group->access_bytes <= MAX_ELEMENT_BYTES)
        return exp2(round(log2(group->access_bytes)));
    const double *flops = group->loop->work.flops_by_precision;
    return flops[PRECISION_SINGLE] > flops[PRECISION_DOUBLE] ? sizeof(float) : sizeof(double);
}

bool group_stands_still(const struct access_group *group, size_t level)
{
    return group->strides[level].bytes == 0 && group->strides[level].share >= MOST;
}

bool group_walks_an_array(const struct access_group *group)
{
    for (size_t level = 0; level < STRIDE_LEVELS; level++)
        if (fabs(group->strides[level].bytes) > 0 && group->strides[level].share >= MOST)
            return !(group->traits & TRAIT_STACK);
    return false;
}

static bool has_member_on_line(const struct access_group *group, unsigned line)
{
    FOR_EACH_ELEMENT (group->members, const struct group_member, member)
        if (member->place.line == line)
            return true;
    return false;
}

const struct access_group *loop_main_group(const struct run *run, const struct program_loop *loop,
                                           uint64_t code)
{
    unsigned line = code ? code_place_of(run, code).line : 0;
    const struct access_group *best = NULL;
    double most = 0;
    FOR_EACH_IN (loop->groups, const struct access_group, group) {
        double weight = group->accesses + STORE_PREFERENCE * group->writes;
        weight *= group_walks_an_array(group) || group_is_irregular(group) ? 1 : MIN_FLOW_SHARE;
        weight *= !line || has_member_on_line(group, line) ? 1 : MIN_FLOW_SHARE;
        if (weight > (1 + MIN_FLOW_SHARE) * most &&
            !(group->traits & TRAIT_STACK && group->strides[0].bytes == 0)) {
            most = weight;
            best = group;
        }
    }
    return best;
}

double nest_irregular_share(const struct finding *finding)
{
    double irregular = 0;
    FOR_EACH_FLOW (finding, flow)
        irregular += group_is_irregular(flow->group) ? flow->traffic.fetches : 0;
    return irregular / finding->nest->fetches[finding->level->index];
}

bool nest_is_reordered(const struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow)
        if (flow->is_reordered)
            return finding->nest->has_cause;
    return false;
}

bool nest_reuses_well(const struct finding *finding)
{
    double fetched_bytes = finding->nest->fetches[finding->level->index] * finding->target->line_bytes;
    return finding->nest->accessed_bytes > GOOD_REUSE * fetched_bytes;
}

long nest_tile_side(const struct finding *finding, const struct group_flow *flow)
{
    g_autoptr(GHashTable) arrays = g_hash_table_new(NULL, NULL);
    FOR_EACH_FLOW (finding, other)
        if (group_walks_an_array(other->group))
            g_hash_table_add(arrays, other->group->object);
    double element_bytes = group_element_bytes(flow->group);
    double count = CLAMP(g_hash_table_size(arrays), MIN_TILED_ARRAYS, MAX_TILED_ARRAYS);
    double side = sqrt(FULLEST_CACHE * finding->target->bytes / (count * element_bytes));
    double per_line = finding->target->line_bytes / element_bytes;
    return lround(fmax(floor(side / per_line), 1) * per_line);
}
