/* A group's measured curve, read at any target cache. */
#include "analysis/model/cache/shared_data.h"
#include "common/divisor.h"

/* The range takes in this many standard errors of sampling. */
#define STANDARD_ERRORS 2

/* Fetches are weak if a bound is further than this from the estimate, unless even the upper one is less than
 * NEGLIGIBLE_RATIO of the accesses, and so says all that matters. */
#define WEAK_DISTANCE 0.2
#define NEGLIGIBLE_RATIO 1e-5

/* With this utilization, an outer loop that walks along lines also uses their neighbours. */
#define DENSE_UTILIZATION 0.9

#define MODELLED_SETS 64

double traffic_fetch_ratio(const struct traffic *traffic)
{
    return share_of(traffic->fetches, traffic->accesses);
}

double traffic_miss_ratio(const struct traffic *traffic)
{
    return share_of(traffic->misses, traffic->accesses);
}

double traffic_fetch_utilization(const struct traffic *traffic)
{
    return share_of(traffic->used_bytes, traffic->fetched_bytes);
}

double traffic_writeback_ratio(const struct traffic *traffic)
{
    return share_of(traffic->writebacks, traffic->accesses);
}

double traffic_writeback_utilization(const struct traffic *traffic)
{
    return share_of(traffic->changed_bytes, traffic->written_bytes);
}

double traffic_communication_ratio(const struct traffic *traffic)
{
    return share_of(traffic->transfers, traffic->accesses);
}

double traffic_communication_utilization(const struct traffic *traffic)
{
    return share_of(traffic->transfer_used_bytes, traffic->transfers * LINE_BYTES);
}

static void set_range(struct traffic *traffic)
{
    /* The sources of error have nothing to do with each other, so their squares add. */
    double error =
        STANDARD_ERRORS * hypot(hypot(sqrt(traffic->variance + traffic->unseen_variance), traffic->run_error),
                                traffic->count_error);
    traffic->fetches_low = MAX(traffic->fetches - hypot(traffic->fetches - traffic->least, error), 0);
    traffic->fetches_high = traffic->fetches + hypot(traffic->most - traffic->fetches, error);
    double distance = MAX(traffic->fetches_high - traffic->fetches, traffic->fetches - traffic->fetches_low);
    bool is_weak = distance > WEAK_DISTANCE * traffic->fetches &&
                   traffic->fetches_high > NEGLIGIBLE_RATIO * traffic->accesses;
    traffic->basis = basis_worst(traffic->best_basis, is_weak ? BASIS_WEAK : BASIS_SAMPLED);
}

void traffic_add(struct traffic *sum, const struct traffic *part)
{
    if (part->basis == BASIS_UNAVAILABLE)
        return;
    sum->accesses += part->accesses;
    sum->fetches += part->fetches;
    sum->misses += part->misses;
    sum->conflict_fetches += part->conflict_fetches;
    sum->fetched_bytes += part->fetched_bytes;
    sum->used_bytes += part->used_bytes;
    sum->writebacks += part->writebacks;
    sum->written_bytes += part->written_bytes;
    sum->changed_bytes += part->changed_bytes;
    sum->transfers += part->transfers;
    sum->transfer_used_bytes += part->transfer_used_bytes;
    sum->samples += part->samples;
    sum->least += part->least;
    sum->most += part->most;
    sum->variance += part->variance;
    sum->unseen_variance = MAX(sum->unseen_variance, part->unseen_variance);
    sum->run_error += part->run_error;
    sum->count_error += part->count_error;
    sum->best_basis = basis_worst(sum->best_basis, part->best_basis);
    set_range(sum);
}

struct curve_point group_point(const struct access_group *group, double bytes)
{
    const struct curve_point *points = group->curves->points;
    double unseen_variance = group->curves->unseen_lines * group->curves->unseen_lines;
    if (!points)
        return (struct curve_point){.variance = unseen_variance, .unseen_variance = unseen_variance};
    unsigned upper = 0;
    while (upper < CACHE_SIZES - 1 && (double)cache_size_bytes(upper) < bytes)
        upper++;
    double upper_bytes = (double)cache_size_bytes(upper);
    if (upper == 0 || bytes >= upper_bytes)
        return points[upper];
    double lower_share = (upper_bytes - bytes) / (upper_bytes - (double)cache_size_bytes(upper - 1));
    const struct curve_point *a = &points[upper - 1], *b = &points[upper];
#define BETWEEN(field) .field = (b->field + lower_share * (a->field - b->field))
    return (struct curve_point){BETWEEN(fetches),        BETWEEN(least),       BETWEEN(most),
                                BETWEEN(variance),       BETWEEN(samples),     BETWEEN(run_error),
                                BETWEEN(used_bytes),     BETWEEN(used_halves), BETWEEN(writebacks),
                                BETWEEN(changed_bytes),  BETWEEN(transfers),   BETWEEN(transfer_used_bytes),
                                BETWEEN(unseen_variance)};
#undef BETWEEN
}

/* The target's lines that the group fetches for each one of 64 bytes. */
static double lines_per_line(const struct access_group *group, const struct curve_point *point,
                             unsigned line_bytes)
{
    double dense = (double)LINE_BYTES / line_bytes;
    if (line_bytes == LINE_BYTES || none_or_unknown(point->used_bytes))
        return dense;
    if (line_bytes < LINE_BYTES)
        return point->used_halves / point->fetches;
    double utilization = point->used_bytes / (LINE_BYTES * point->fetches);
    double outer_bytes = fabs(group->strides[1].bytes);
    if (utilization >= DENSE_UTILIZATION && outer_bytes > 0 && outer_bytes <= LINE_BYTES)
        return dense;
    double seen = line_bytes == 2 * LINE_BYTES ? group->curves->pair_share : group->curves->quad_share;
    return isnan(seen) ? 1 - utilization * (1 - dense) : MAX(seen, dense);
}

/* Whether the lines of one run of the inner loop are more than the sets that its stride reaches can hold. */
static bool stride_overfills_sets(const struct access_group *group, const struct cache_target *target,
                                  double sets)
{
    const struct stride *inner = &group->strides[0];
    if (at_most_or_unknown(fabs(inner->bytes), target->line_bytes) || sets < 1 || sets > UINT32_MAX)
        return false;
    uint64_t way_bytes = (uint64_t)sets * target->line_bytes;
    double spacing = (double)common_divisor((uint64_t)fabs(inner->bytes), way_bytes);
    return spacing > target->line_bytes &&
           inner->trips > (double)way_bytes / spacing * target->ways / target->sharers;
}

/* Fetches that limited ways add to the `fetches` of a fully associative cache. */
static double conflict_fetches(const struct access_group *group, const struct cache_target *target,
                               double fetches)
{
    static const unsigned modelled_ways[] = CONFLICT_WAYS;
    if (!target->ways)
        return 0;
    double events = group->accesses + group->prefetches;
    double most = MAX(events * or_else(group->curves->line_change_share, 1) - fetches, 0);
    double sets = floor(target->total_bytes / target->line_bytes / target->ways);
    size_t model = 0;
    while (model + 1 < CONFLICT_MODELS && modelled_ways[model] < target->ways)
        model++;
    double measured = group->conflict_misses[model];
    if (sets == MODELLED_SETS && modelled_ways[model] == target->ways && !isnan(measured))
        return MIN(measured, most);
    if (stride_overfills_sets(group, target, sets))
        return most;
    return sets <= MODELLED_SETS && target->ways <= modelled_ways[model] ? MIN(or_else(measured, 0), most)
                                                                         : 0;
}

struct traffic group_traffic(const struct access_group *group, const struct cache_target *target)
{
    double line_bytes = target->line_bytes;
    struct curve_point point = group_shared_point(group, target->bytes, target->sharers);
    double factor = lines_per_line(group, &point, target->line_bytes);
    if (target->line_bytes != LINE_BYTES) /* the same data takes more or less room in other lines */
        point =
            group_shared_point(group, target->bytes * LINE_BYTES / (factor * line_bytes), target->sharers);
    double fetches = factor * point.fetches, conflicts = conflict_fetches(group, target, fetches);
    double conflict_bytes = or_else(group->access_bytes, 0);
    double writebacks = factor * point.writebacks + (point.writebacks > 0 ? conflicts : 0);
    double streamed_bytes = group->curves->streamed_bytes;
    double unseen_variance = MIN(point.unseen_variance, point.variance);
    struct traffic traffic = {
        .accesses = group->accesses,
        .fetches = fetches + conflicts,
        .misses = group->prefetches > 0 ? 0 : fetches * (1 - or_else(group->prefetched_share, 0)) + conflicts,
        .conflict_fetches = conflicts,
        .fetched_bytes = (fetches + conflicts) * line_bytes,
        .used_bytes = MAX(point.used_bytes, conflicts > 0 ? (fetches + conflicts) * conflict_bytes : 0),
        .writebacks = writebacks + streamed_bytes / line_bytes,
        .written_bytes = writebacks * line_bytes + streamed_bytes,
        .changed_bytes =
            MAX(point.changed_bytes, conflicts > 0 ? writebacks * conflict_bytes : 0) + streamed_bytes,
        .transfers = point.transfers,
        .transfer_used_bytes = point.transfer_used_bytes,
        .samples = point.samples,
        .least = factor * point.least + conflicts,
        .most = factor * point.most + conflicts,
        .variance = factor * factor * (point.variance - unseen_variance),
        .unseen_variance = factor * factor * unseen_variance,
        .run_error = factor * point.run_error,
        .count_error = group->curves->count_error * (fetches + conflicts),
        .best_basis = cache_target_is_modelled(target) ? BASIS_MODELLED : BASIS_SAMPLED,
    };
    /* Other line sizes are estimated apart from the bytes in them. */
    traffic.used_bytes = MIN(traffic.used_bytes, traffic.fetched_bytes);
    traffic.changed_bytes = MIN(traffic.changed_bytes, traffic.written_bytes);
    if (target->bytes < (double)cache_size_bytes(0))
        traffic.best_basis = BASIS_WEAK;
    set_range(&traffic);
    return traffic;
}

struct traffic groups_traffic(const GPtrArray *groups, const struct cache_target *target)
{
    struct traffic sum = {.basis = BASIS_SAMPLED};
    FOR_EACH_IN (groups, struct access_group, group) {
        struct traffic part = group_traffic(group, target);
        traffic_add(&sum, &part);
    }
    return sum;
}

static struct traffic unknown_traffic(double accesses)
{
    struct traffic traffic = {.accesses = accesses, .basis = BASIS_UNAVAILABLE};
    traffic.fetches = traffic.fetches_low = traffic.fetches_high = traffic.misses = traffic.conflict_fetches =
        NAN;
    traffic.fetched_bytes = traffic.used_bytes = traffic.writebacks = traffic.written_bytes = NAN;
    traffic.changed_bytes = traffic.transfers = traffic.transfer_used_bytes = NAN;
    return traffic;
}

struct traffic loop_traffic(const struct program_loop *loop, const struct cache_target *target)
{
    if (isnan(loop->work.accesses) || (loop->work.accesses > 0 && loop->work.traced == 0))
        return unknown_traffic(loop->work.accesses);
    struct traffic traffic = groups_traffic(loop->groups, target);
    traffic.accesses = loop->work.accesses;
    traffic.basis = basis_worst(traffic.basis, loop->work.basis);
    return traffic;
}

struct traffic memory_traffic(const struct memory *memory, const struct cache_target *target)
{
    if (memory->no_traffic)
        return unknown_traffic(memory->work.accesses);
    struct traffic traffic = {.basis = BASIS_SAMPLED};
    FOR_EACH_IN (memory->loops, struct program_loop, loop) {
        /* The groups of a loop share their windows, and so their error; different loops seldom do. */
        struct traffic part = groups_traffic(loop->groups, target);
        part.variance += part.run_error * part.run_error + part.count_error * part.count_error;
        part.run_error = part.count_error = 0;
        traffic_add(&traffic, &part);
    }
    traffic.basis = basis_worst(traffic.basis, memory->work.basis);
    return traffic;
}

double groups_corrected_fetches(const GPtrArray *groups, const struct cache_target *target)
{
    struct traffic now = groups_traffic(groups, target);
    double utilization = traffic_fetch_utilization(&now);
    if (none_or_unknown(utilization))
        return now.fetches;
    struct cache_target roomier = cache_target_resized(target, target->bytes / utilization);
    return MIN(groups_traffic(groups, &roomier).used_bytes, now.used_bytes) / target->line_bytes;
}
