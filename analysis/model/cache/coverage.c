#include "analysis/model/cache/coverage.h"

/* The standard error of a loop's fetches from one stretch of a window: for strided accesses that always go to
 * one object, for other sweeps, and for irregular accesses. */
#define REGULAR_STRETCH_ERROR 0.05
#define MIXED_STRETCH_ERROR 0.1
#define STRETCH_ERROR 0.16
#define ONE_OBJECT_PRESENCE 0.95
#define DENSE_SHARE 0.85

/* Long windows have passed a loop by if they traced under this share of what they did of others. They span a
 * time step if such loops have under MOST_PASSED_SHARE of the accesses. That tells as much as STEP_STRETCHES
 * chosen by chance. */
#define PASSED_SHARE 0.25
#define MOST_PASSED_SHARE 0.1
#define STEP_STRETCHES 3

/* The standard error for calls of a loop that no long window saw, if what ran before them matters or
 * they go to other objects. */
#define UNSEEN_CALLS_ERROR 0.22

/* Some loops were met twice, so one with this share of the usual had all its calls traced. */
#define ALL_CALLS_SHARE 0.6

/* A cache of this share of an object holds what a sweep reuses on its way, such as rows and planes. */
#define IN_SWEEP_SHARE 0.125

/* Were each stretch to find all of an object in the cache or none, and by chance, this would be 1. */
#define LEFTOVER_SPREAD 0.5

/* Windows have been round a sweep's object several times if at most the first share of the sweep's touches
 * was their first of a line, and hardly once from the second on. */
#define ROUND_TRIP_SHARE 0.5
#define ONE_WAY_SHARE 0.85

/* A sweep that turns round finds one cacheful. Allow for more, as from the coarse grids in one pool. */
#define TURN_CACHEFULS 2

/* The standard error of a depth: in sampled lines for sweeps, and else as a share of that of random lines. */
#define SWEPT_DEPTH_LINES 1.5
#define SCATTERED_DEPTH_ERROR 0.7

/* In a cache of so few sampled lines, one sample may hide a knee altogether. */
#define HIDDEN_KNEE_LINES 0.7

static double traced_share_of(const struct program_loop *loop)
{
    return share_or_zero(loop->work.traced, loop->work.accesses + loop->work.prefetches);
}

struct coverage coverage_of(const struct memory *memory, const struct unknowns *unknowns)
{
    struct coverage coverage = {.unknowns = unknowns, .traced_threads = memory->index->traced_threads};
    double passed = 0;
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        coverage.traced_share +=
            traced_share_of(loop) * share_or_zero(loop->work.traced, memory->work.traced);
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        passed += traced_share_of(loop) < PASSED_SHARE * coverage.traced_share ? loop->work.accesses : 0;
    coverage.spans_step = passed < MOST_PASSED_SHARE * memory->work.accesses;
    return coverage;
}

bool group_sweeps(const struct access_group *group, unsigned size)
{
    const struct measured_curves *measured = group->curves->measured;
    double lines = measured->fetches[size] + measured->unknown[size];
    return group->pattern == PATTERN_STRIDED || measured->used_bytes[size] > DENSE_SHARE * LINE_BYTES * lines;
}

/* Of the loop's calls, roughly those that no long window saw. */
static double unseen_calls(const struct coverage *coverage, const struct program_loop *loop)
{
    double seen = share_or_zero(traced_share_of(loop), coverage->traced_share);
    return MAX(1 - seen / ALL_CALLS_SHARE, 0);
}

/* However often short windows met the group, as they do code at the start of a run, it may be that none was
 * long enough to fill this size. */
static bool is_only_guessed(const struct access_group *group, unsigned size)
{
    const struct measured_curves *measured = group->curves->measured;
    return measured->fetches[size] == 0 && measured->unknown[size] > 0;
}

/* Such code works on other data in each call, of which windows may have seen one only. */
static bool serves_many(const struct access_group *group)
{
    return group->curves->presence < ONE_OBJECT_PRESENCE || group->caller.code;
}

/* One over the number of equal stretches that the size's figure rests on. Threads have their windows at the
 * same moments, and so tell less than as many windows of one thread. */
static double stretch_share(const struct coverage *coverage, const struct access_group *group, unsigned size)
{
    double share = size < TIER_SIZES ? group->curves->look_share : group->curves->stretch_share;
    bool saw_step = size >= TIER_SIZES && coverage->spans_step && !group->caller.code &&
                    unseen_calls(coverage, group->loop) < 0.5;
    return MIN(share * sqrt(coverage->traced_threads), saw_step ? 1.0 / STEP_STRETCHES : 1);
}

static double stretch_error(const struct access_group *group, unsigned size)
{
    if (group->pattern == PATTERN_STRIDED && !serves_many(group))
        return REGULAR_STRETCH_ERROR;
    return group_sweeps(group, size) ? MIXED_STRETCH_ERROR : STRETCH_ERROR;
}

/* The largest size up to this one at which all hits are within one sweep. */
static unsigned in_sweep_size(const struct coverage *coverage, const struct access_group *group,
                              unsigned size)
{
    double bytes = IN_SWEEP_SHARE * unknowns_object_bytes(coverage->unknowns, group);
    while (size > 0 && (double)cache_size_bytes(size) > bytes)
        size--;
    return size;
}

/* If a sweep finds a part of its object left in the cache, that part differs from call to call, and between a
 * sweep's start and its end. This is the variance for one stretch. */
static double leftover_variance(const struct curve_point *points, unsigned in_sweep, unsigned size)
{
    double fetches = points[size].fetches, found = CLAMP(points[in_sweep].fetches - fetches, 0, 2 * fetches);
    return LEFTOVER_SPREAD * LEFTOVER_SPREAD * found * fetches;
}

/* Nothing is known of the order in which code goes through small allocations. */
static bool may_turn_round(const struct data_object *object)
{
    if (object->kind == OBJECT_OTHER)
        return true;
    FOR_EACH_IN (object->groups, struct access_group, group)
        for (unsigned level = 0; level < STRIDE_LEVELS; level++)
            if (group->strides[level].bytes < 0)
                return true;
    return false;
}

/* The share of its fetches that a sweep may save by starting where the last one ended, although windows that
 * lay within single sweeps saw nothing of that. */
static double unseen_turn_share(const struct coverage *coverage, const struct access_group *group,
                                unsigned size)
{
    const struct measured_curves *measured = group->curves->measured;
    double held = (double)cache_size_bytes(size) / unknowns_object_bytes(coverage->unknowns, group);
    double first =
        share_or_zero(measured->unknown[CACHE_SIZES - 1], measured->fetches[size] + measured->unknown[size]);
    double blindness = CLAMP((first - ROUND_TRIP_SHARE) / (ONE_WAY_SHARE - ROUND_TRIP_SHARE), 0, 1);
    return held < 1 ? blindness * MIN(TURN_CACHEFULS * held, 1) : 0;
}

static double drop_to(const struct curve_point *points, unsigned size)
{
    return size > 0 && size < CACHE_SIZES ? points[size - 1].fetches - points[size].fetches : 0;
}

/* The first rows of a sweep fetch what later ones reuse. If windows saw few rows, it matters whether those
 * were among them. */
static double edge_error(const struct curve_point *points, unsigned in_sweep, double seen_lines)
{
    double error = 0;
    for (unsigned size = 1; size <= in_sweep; size++)
        error += drop_to(points, size) * MIN((double)cache_size_bytes(size) / LINE_BYTES / seen_lines, 0.5);
    return MIN(error, points[in_sweep].fetches / 2);
}

/* A sharp fall of the curve that lies on both sides of a size may be a knee that the sample has blurred.
 * Another sample would put more of it on one side. */
static double knee_variance(const struct curve_point *points, unsigned size)
{
    double around = MAX(size ? drop_to(points, size - 1) : 0, drop_to(points, size + 2));
    double knee = MAX(MIN(drop_to(points, size), drop_to(points, size + 1)) - around, 0);
    return knee * knee / 4;
}

/* A sample makes a cache look a little larger or smaller, which matters where the curve is steep. Each close
 * look has a sample of its own, but the larger sizes rest mostly on that of one long window. */
static double depth_error(const struct access_group *group, unsigned size)
{
    const struct curve_point *points = group->curves->points;
    double lines = (double)cache_size_bytes(size) / LINE_BYTES / usual_sample_lines[size / TIER_SIZES];
    double scattered = SCATTERED_DEPTH_ERROR / sqrt(lines);
    double error = group_sweeps(group, size) ? MIN(SWEPT_DEPTH_LINES / lines, scattered) : scattered;
    double drops = size ? drop_to(points, size) + drop_to(points, size + 1) : 2 * drop_to(points, 1);
    double shift = hypot(error * drops / M_LN2, points[size].fetches * HIDDEN_KNEE_LINES / lines);
    return shift * (size < TIER_SIZES ? sqrt(group->curves->look_share) : 1);
}

void coverage_add_errors(const struct coverage *coverage, struct access_group *group)
{
    struct curve_point *points = group->curves->points;
    bool may_turn = may_turn_round(group->object);
    double seen[TIERS] = {0}; /* samples of the whole loop */
    FOR_EACH_IN (group->loop->groups, struct access_group, each)
        for (unsigned tier = 0; tier < TIERS && each->curves->measured; tier++)
            seen[tier] += each->curves->measured->samples[tier];
    for (unsigned size = 0; size < CACHE_SIZES; size++) {
        double share = stretch_share(coverage, group, size), error = stretch_error(group, size) * sqrt(share);
        unsigned in_sweep = in_sweep_size(coverage, group, size), tier = MIN(size / TIER_SIZES, 1);
        double edge = 0, leftover = 0;
        if (group_sweeps(group, size)) {
            double samples = MAX(seen[tier], 1);
            edge = edge_error(points, in_sweep, samples * usual_sample_lines[tier]) *
                   share_or_zero(points[size].fetches, points[in_sweep].fetches);
            leftover = share * leftover_variance(points, in_sweep, size);
            points[size].least *= may_turn ? 1 - unseen_turn_share(coverage, group, size) : 1;
        }
        if (size >= TIER_SIZES && (unknowns_may_stay(coverage->unknowns, group, size) || serves_many(group)))
            error =
                hypot(error, UNSEEN_CALLS_ERROR *
                                 (is_only_guessed(group, size) ? 1 : unseen_calls(coverage, group->loop)));
        points[size].run_error = hypot(hypot(error * points[size].fetches, edge), depth_error(group, size));
        points[size].variance += MAX(leftover, knee_variance(points, size));
    }
}
