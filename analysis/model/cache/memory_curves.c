/* From certain and unknown fetches to an estimate with bounds; docs/cache-model.md has the reasoning. */
#include "analysis/model/cache/count_errors.h"
#include "analysis/model/cache/coverage.h"

#define FEW_SAMPLED_LINES 16

/* Two samples of the same lines differ by at most this many standard errors. */
#define CHANCE_ERRORS 3

/* The blur of sampled depths, as a share of the fetches. bench/accuracy/figures checks it. */
#define DEPTH_ERROR 0.02

/* The smallest caches hold so few sampled lines that this many more or less matter. */
#define DEPTH_ERROR_LINES 0.5

/* Any run of lines holds its share of a sample to within a line or two, so a sweep's count varies far less
 * than one of random lines: by this share of the variance. */
#define SWEEP_VARIANCE_SHARE 0.25

/* Code that was counted but never traced may fetch up to this many times as much as the code around it, or
 * else all that it reads and writes. */
#define UNTRACED_FACTOR 4

struct curve_estimator {
    const struct memory *memory;
    bool is_full;
    struct unknowns *unknowns;
};

struct curve_point *group_need_points(struct access_group *group)
{
    if (!group->curves->points)
        group->curves->points = g_new0(struct curve_point, CACHE_SIZES);
    return group->curves->points;
}

/* What the first tier's sample, or a later one's, is scaled by. */
static double usual_scale(const struct access_group *group, unsigned tier)
{
    double traced = tier ? group->traced : group->curves->close_traced;
    return or_else(share_of(group->accesses + group->prefetches, traced), 1);
}

static double usual_weight(const struct curve_estimator *estimator, const struct access_group *group,
                           unsigned tier)
{
    return estimator->is_full ? 1 : usual_sample_lines[tier] * usual_scale(group, tier);
}

/* The last tier's sample is a part of the middle one's, which so tells better how many touches get that far.
 * The last is brought to that number, as far as chance explains the difference. */
static void anchor_last_tier(struct measured_curves *measured)
{
    const unsigned tier = TIERS - 1, first = tier * TIER_SIZES;
    double arriving =
        measured->fetches[first - 1] + measured->unknown[first - 1] - measured->hits_between[tier];
    double seen = measured->fetches[first] + measured->unknown[first];
    if (none_or_unknown(seen) || measured->samples[tier] == 0)
        return;
    double most = 1 + CHANCE_ERRORS / sqrt(measured->samples[tier]),
           factor = CLAMP(arriving / seen, 1 / most, most);
    measured->is_anchored = factor == arriving / seen;
    double *curves[] = {measured->fetches, measured->unknown, measured->used_bytes, measured->used_halves};
    for (size_t i = 0; i < G_N_ELEMENTS(curves); i++)
        for (unsigned size = first; size < CACHE_SIZES; size++)
            curves[i][size] *= factor;
}

static void weigh_samples(const struct curve_estimator *estimator, const struct access_group *group)
{
    struct measured_curves *measured = group->curves->measured;
    if (!estimator->is_full)
        anchor_last_tier(measured);
    for (unsigned tier = 0, first = 0; tier < TIERS; tier++, first += TIER_SIZES) {
        double lines = measured->fetches[first] + measured->unknown[first];
        measured->lines_per_sample[tier] = measured->samples[tier] > 0
                                               ? MAX(lines / measured->samples[tier], 1)
                                               : usual_weight(estimator, group, tier);
    }
}

/* Of the count of sampled lines behind so many fetches. */
static double sampling_variance(const struct access_group *group, unsigned size, double fetches)
{
    const struct measured_curves *measured = group->curves->measured;
    unsigned tier = size / TIER_SIZES, first = tier * TIER_SIZES;
    double weight = measured->lines_per_sample[tier];
    if (tier == TIERS - 1 && measured->is_anchored) { /* only the share that hits rests on its own sample */
        double kept = MIN(fetches / (measured->fetches[first] + measured->unknown[first]), 1);
        weight += kept * (measured->lines_per_sample[tier - 1] - weight);
    }
    return ((group_sweeps(group, size) ? SWEEP_VARIANCE_SHARE : 1) * fetches + weight) * (weight - 1);
}

/* Bytes per line. Halving a sample books some bytes on fewer lines than fetched them, hence the limit. */
static double per_line(double bytes, double lines, double most, double before)
{
    return lines > 0 && bytes > 0 ? MIN(bytes / lines, most) : before;
}

/* Whether all of a group's fetches come from its counted accesses, a line or two from each. The row without
 * code also takes the fetches that a full table had no room for. */
static bool accesses_bound_fetches(const struct access_group *group)
{
    return group->accesses > 0 && group->loop->code && !(group->traits & TRAIT_STRING);
}

/* One sample stands for many lines, which may be more than a rarely traced group can have fetched: more than
 * it made accesses, or than the densest sample allows if that found none. Many samples are no proof against
 * that, since in a few short visits they may all come from one sampled line. */
static double plausible_fetches(const struct curve_estimator *estimator, const struct access_group *group,
                                double samples)
{
    double events = group->accesses + group->prefetches;
    double most = samples < FEW_SAMPLED_LINES && events > 0 ? events : INFINITY;
    if (!estimator->is_full && accesses_bound_fetches(group)) /* unaligned, some accesses span two lines */
        most = MIN(most, events * (1 + MAX(group->access_bytes - 1, 0) / LINE_BYTES));
    if (group->curves->measured->samples[0] > 0 || group->curves->close_traced < group->traced)
        return most;
    return MIN(most, usual_sample_lines[0] / 2 * usual_scale(group, 0));
}

/* Whether the size before this one has the better sample: a denser one, of the same windows. */
static bool follows_better_sample(const struct access_group *group, unsigned size)
{
    const struct measured_curves *measured = group->curves->measured;
    unsigned tier = size / TIER_SIZES;
    if (size % TIER_SIZES)
        return true;
    return size > 0 && measured->samples[tier - 1] > 0 &&
           (tier > 1 || 2 * group->curves->close_traced > group->traced);
}

static void estimate_group(const struct curve_estimator *estimator, struct access_group *group)
{
    const struct measured_curves *measured = group->curves->measured;
    struct curve_point *points = group_need_points(group);
    struct settled settled[CACHE_SIZES];
    unknowns_settle(estimator->unknowns, group, settled);
    double used = 0, halves = 0, changed = 0;
    for (unsigned size = 0; size < CACHE_SIZES; size++) {
        struct curve_point *point = &points[size];
        double weight = measured->lines_per_sample[size / TIER_SIZES];
        double certain = measured->fetches[size], unknown = measured->unknown[size];
        point->fetches = certain + settled[size].likely;
        point->least = certain + settled[size].least;
        point->most = certain + settled[size].most;
        point->samples = (certain + unknown) / weight;
        point->variance = sampling_variance(group, size, point->fetches);
        point->unseen_variance = weight * (weight - 1);
        point->writebacks =
            measured->writebacks[size] + settled[size].share * measured->unknown_writebacks[size];

        double plausible = plausible_fetches(estimator, group, point->samples);
        if (point->fetches > plausible) {
            point->writebacks *= plausible / point->fetches;
            point->variance = MIN(point->variance, plausible * plausible);
            /* What was too much shows how far the sample may be off. */
            point->least = point->samples < FEW_SAMPLED_LINES
                               ? 0
                               : CLAMP(2 * plausible - point->fetches, 0, point->least);
            point->fetches = point->most = plausible;
        }

        /* A larger cache cannot fetch more. */
        if (follows_better_sample(group, size)) {
            point->fetches = MIN(point->fetches, point[-1].fetches);
            point->least = MIN(point->least, point->fetches);
            point->most = MAX(MIN(point->most, point[-1].most), point->fetches);
            point->variance = MIN(point->variance, point[-1].variance + point[-1].most * point[-1].most);
        }
        if (follows_better_sample(group, size) && point[-1].writebacks > 0)
            point->writebacks = MIN(point->writebacks, point[-1].writebacks);
        used = per_line(measured->used_bytes[size], certain + unknown, LINE_BYTES, used);
        halves = per_line(measured->used_halves[size], certain + unknown, 2, halves);
        changed =
            per_line(measured->changed_bytes[size],
                     measured->writebacks[size] + measured->unknown_writebacks[size], LINE_BYTES, changed);
        point->used_bytes = used * point->fetches;
        point->used_halves = halves * point->fetches;
        point->changed_bytes = changed * point->writebacks;
    }
    /* Fetches that only a sparser sample happened to find were fetches of the smaller sizes too. */
    for (unsigned size = CACHE_SIZES - 1; size > 0; size--)
        if (points[size - 1].fetches < points[size].fetches) {
            double most = MAX(points[size - 1].most, points[size].most);
            points[size - 1] = points[size];
            points[size - 1].most = most;
        }
}

/* The traced groups' figures for each access. False if there are none. */
static bool mean_curve(const GPtrArray *groups, struct curve_point *mean)
{
    double accesses = 0;
    FOR_EACH_IN (groups, struct access_group, group)
        accesses += group->curves->close_traced > 0 ? group->accesses : 0;
    for (unsigned size = 0; size < CACHE_SIZES; size++)
        mean[size] = (struct curve_point){0};
    FOR_EACH_IN (groups, struct access_group, group) {
        for (unsigned size = 0;
             size < CACHE_SIZES && accesses > 0 && group->curves->close_traced > 0 && group->curves->points;
             size++) {
            const struct curve_point *point = &group->curves->points[size];
            mean[size].fetches += point->fetches / accesses;
            mean[size].used_bytes += point->used_bytes / accesses;
            mean[size].used_halves += point->used_halves / accesses;
            mean[size].writebacks += point->writebacks / accesses;
            mean[size].changed_bytes += point->changed_bytes / accesses;
        }
    }
    return accesses > 0;
}

/* Code that no trace window saw is taken to behave like its loop, or else like the program, within wide
 * bounds. So is code that was only skimmed, in the first `sizes`; it fetches no less there than in the next.
 */
static void guess_group(const struct curve_estimator *estimator, struct access_group *group,
                        const struct curve_point *program_mean, unsigned sizes)
{
    struct curve_point loop_mean[CACHE_SIZES];
    const struct curve_point *mean = mean_curve(group->loop->groups, loop_mean) ? loop_mean : program_mean;
    struct curve_point *points = group_need_points(group);
    double accesses = group->accesses;
    struct curve_point known = sizes < CACHE_SIZES ? points[sizes] : (struct curve_point){0};
    for (unsigned size = 0; size < sizes; size++) {
        double fetches = accesses * mean[size].fetches;
        double around = MAX(mean[size].fetches, program_mean[size].fetches);
        double streaming = unknowns_all_fit(estimator->unknowns, size) ? 0 : group->access_bytes / LINE_BYTES;
        double most = accesses * MIN(1, MAX(UNTRACED_FACTOR * around, streaming));
        if (fetches < known.fetches) {
            points[size] = known;
            points[size].most = MAX(most, known.most);
            continue;
        }
        points[size] = (struct curve_point){.fetches = fetches,
                                            .least = known.least,
                                            .most = MAX(most, fetches),
                                            .used_bytes = accesses * mean[size].used_bytes,
                                            .used_halves = accesses * mean[size].used_halves,
                                            .writebacks = accesses * mean[size].writebacks,
                                            .changed_bytes = accesses * mean[size].changed_bytes};
    }
}

/* Adds the errors that no count of samples shows. */
static void widen_group(const struct curve_estimator *estimator, struct access_group *group)
{
    for (unsigned size = 0; size < CACHE_SIZES; size++) {
        struct curve_point *point = &group->curves->points[size];
        double sampled_lines =
            (double)cache_size_bytes(size) / LINE_BYTES / usual_sample_lines[size / TIER_SIZES];
        double error = MAX(DEPTH_ERROR, DEPTH_ERROR_LINES / sampled_lines);
        point->least *= 1 - error;
        point->most *= 1 + error + estimator->memory->index->uncovered_share;
    }
}

void memory_estimate_curves(struct memory *memory)
{
    struct curve_estimator estimator = {memory, report_facts(memory->index->report)->mode == MODE_FULL, NULL};
    FOR_EACH_IN (memory->groups, struct access_group, group)
        if (group->curves->measured)
            weigh_samples(&estimator, group);
    estimator.unknowns = unknowns_create(memory);
    struct coverage coverage = coverage_of(memory, estimator.unknowns);
    FOR_EACH_IN (memory->groups, struct access_group, group) {
        struct group_curves *curves = group->curves;
        curves->count_error = estimator.is_full ? 0 : count_errors_of_loop(memory, &group->loop->work);
        if (curves->measured) {
            estimate_group(&estimator, group);
            widen_group(&estimator, group);
            if (!estimator.is_full)
                coverage_add_errors(&coverage, group);
        } else if (group->traced > 0 && curves->streamed_bytes == 0) {
            double weight = MIN(usual_weight(&estimator, group, 1),
                                curves->close_traced > 0 ? usual_weight(&estimator, group, 0) : INFINITY);
            curves->unseen_lines = MIN(weight - 1, group->accesses / 2);
        }
    }
    FOR_EACH_IN (memory->groups, struct access_group, group)
        g_clear_pointer(&group->curves->measured, g_free);
    struct curve_point program_mean[CACHE_SIZES];
    mean_curve(memory->groups, program_mean);
    FOR_EACH_IN (memory->groups, struct access_group, group)
        if (group->curves->close_traced == 0 && group->accesses > 0 && group->curves->streamed_bytes == 0 &&
            (group->traced > 0 || !group->curves->points))
            guess_group(&estimator, group, program_mean, group->traced > 0 ? TIER_SIZES : CACHE_SIZES);
    unknowns_destroy(estimator.unknowns);
}
