#include "analysis/model/roofline/roofline.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

/* With fewer FLOPs for each instruction, the other instructions set the pace. */
#define MIN_FLOPS_PER_INSTRUCTION 0.05
/* Sampled times and counts are good to about this much, so only beyond it is a point above its roof. */
#define ABOVE_ROOF 1.10

static double nodes_used(struct report *report, double threads)
{
    return report->rank != EVERY_ID ? 1 : fmax(fmin((double)report_facts(report)->nodes, threads), 1);
}

double roofline_rate(struct report *report, const struct platform *platform, enum roof roof, double threads)
{
    double nodes = nodes_used(report, threads);
    return platform ? nodes * platform_rate(platform, roof, threads / nodes) : NAN;
}

/* The rate for the work's mix of precisions, given the roof for double precision. Half precision counts
 * as single and extended as double. */
static double mixed_rate(struct report *report, const struct platform *platform, enum roof roof,
                         const struct code_work *work, double threads)
{
    double singles = work->flops_by_precision[PRECISION_SINGLE] + work->flops_by_precision[PRECISION_HALF];
    double single_share = share_or_zero(singles, work->flops);
    double dp = roofline_rate(report, platform, roof, threads);
    double sp = roofline_rate(report, platform, roof_in_single(roof), threads);
    if (isnan(dp) || isnan(sp))
        return single_share > MOSTLY ? sp : dp;
    return 1 / (single_share / sp + (1 - single_share) / dp);
}

static double peak_rate(struct report *report, const struct platform *platform, const struct code_work *work,
                        double threads)
{
    double peak = NAN;
    for (enum roof roof = ROOF_DP_SCALAR; roof <= ROOF_DP_FMA; roof++)
        peak = fmax(peak, mixed_rate(report, platform, roof, work, threads));
    return peak;
}

/* Scalar operations at one roof and the rest at the other. Narrow vectors issue no faster than scalars. If
 * the platform lacks the scalar roof, the vector roof stands for it. */
static double blend(const struct placed_point *placed, double scalar, double vector)
{
    const struct code_work *work = &placed->point->work;
    double share = work->vector_flops / work->flops;
    double lanes = (work->flops - work->fma_flops / 2) / work->flop_instructions;
    double rate = 1 / (share / vector + (1 - share) / fmin(scalar, vector));
    return placed->has_narrow_vectors ? fmin(rate, scalar * lanes) : rate;
}

/* Fused operations run as much faster as the machine's do, and the divider works beside the other units. */
static void find_ceiling(struct placed_point *placed, struct report *report, const struct platform *platform)
{
    const struct code_work *work = &placed->point->work;
    double rates[ROOF_SP_SCALAR];
    for (enum roof roof = 0; roof < ROOF_SP_SCALAR; roof++)
        rates[roof] = mixed_rate(report, platform, roof, work, placed->point->cores);
    double vector = fmin(rates[ROOF_DP_VECTOR], placed->peak_gflops),
           fma_share = work->fma_flops / work->flops;
    double arithmetic = blend(placed, rates[ROOF_DP_SCALAR], vector) /
                        (1 - fma_share + fma_share * vector / placed->peak_gflops);
    double divider = blend(placed, rates[ROOF_DP_SCALAR_DIVIDE], rates[ROOF_DP_VECTOR_DIVIDE]) * work->flops /
                     work->divide_flops;
    bool is_vector = work->vector_flops > MOSTLY * work->flops;
    enum roof roof = !is_vector ? ROOF_DP_SCALAR : fma_share > MOSTLY ? ROOF_DP_FMA : ROOF_DP_VECTOR;
    /* A roof that the platform lacks gives way to the next higher, and the peak to the next lower. */
    for (int tries = 0; tries < 2 && isnan(rates[roof]); tries++)
        roof = roof == ROOF_DP_FMA ? ROOF_DP_VECTOR : roof + 1;
    if (divider < arithmetic)
        roof =
            is_vector || isnan(rates[ROOF_DP_SCALAR_DIVIDE]) ? ROOF_DP_VECTOR_DIVIDE : ROOF_DP_SCALAR_DIVIDE;
    placed->ceiling_gflops = fmin(arithmetic, divider);
    placed->ceiling = work_is_single(work) ? roof_in_single(roof) : roof;
}

static void add_level(struct placed_point *placed, enum roof roof, double bytes, double irregular_share,
                      enum basis basis)
{
    placed->levels[placed->level_count++] = (struct level_figures){
        .roof = roof,
        .irregular_share = irregular_share,
        .bytes = bytes,
        .intensity = share_of(placed->point->work.flops, bytes),
        .basis = basis_worst(basis, placed->basis),
    };
}

static double irregular_fetches(const GPtrArray *groups, const struct cache_target *cache)
{
    double fetches = 0;
    FOR_EACH_IN (groups, const struct access_group, group)
        if (group_is_irregular(group))
            fetches += fmax(group_traffic(group, cache).fetches, 0);
    return fetches;
}

/* The first level serves the accesses, and each further one the fetches and write-backs of the cache before
 * it. */
static void add_levels(struct placed_point *placed, struct report *report, const struct platform *platform)
{
    const struct roofline_point *point = placed->point;
    const struct cache_targets *targets = report_cache_targets(report);
    bool is_traced = !report_memory(report)->no_traffic;
    size_t caches = MIN(targets->level_count, PLATFORM_CACHE_LEVELS);
    add_level(placed, ROOF_L1, point->work.accessed_bytes, 0, point->work.basis);
    for (size_t i = 0; i < caches; i++) {
        bool is_last = i + 1 == caches;
        const struct cache_target *cache =
            is_last && targets->is_explicit ? &targets->chosen : &targets->levels[i];
        struct traffic traffic = groups_traffic(point->groups, cache);
        double bytes = is_traced ? traffic.fetched_bytes + traffic.written_bytes : NAN;
        enum basis basis = isnan(bytes) ? BASIS_UNAVAILABLE : traffic.basis;
        double irregular_share = irregular_fetches(point->groups, cache) / traffic.fetches;
        enum roof next = is_last ? ROOF_DRAM : ROOF_L1 + targets->levels[i + 1].level - 1;
        add_level(placed, MIN(next, ROOF_DRAM), bytes, irregular_share, basis);
        if (is_last && platform && platform->values[ROOF_HBM]->len)
            add_level(placed, ROOF_HBM, bytes, irregular_share, basis);
    }
}

/* NAN if either is unknown. Without traffic a level allows anything. */
static double allowed_gflops(const struct placed_point *placed, const struct level_figures *level)
{
    return level->bandwidth_gbs * placed->point->work.flops / level->bytes;
}

/* Where a machine has both kinds of memory, the data is taken to be in the faster. */
static void find_limit(struct placed_point *placed)
{
    bool has_hbm = placed->levels[placed->level_count - 1].roof == ROOF_HBM;
    double least = INFINITY;
    placed->limit = &placed->levels[0];
    for (const struct level_figures *level = placed->levels; level < placed->levels + placed->level_count;
         level++) {
        double allowed = allowed_gflops(placed, level);
        if (has_hbm && level->roof == ROOF_DRAM)
            continue;
        if (allowed < least || (isinf(least) && level->bytes > 0))
            placed->limit = level;
        least = fmin(least, allowed);
    }
}

static enum bound find_bound(const struct placed_point *placed)
{
    const struct roofline_point *point = placed->point;
    if (at_most_or_unknown(point->work.flops, MIN_FLOPS_PER_INSTRUCTION * point->work.instructions))
        return isnan(point->work.flops) ? BOUND_UNKNOWN : BOUND_INTEGER;
    if (isnan(placed->roof_gflops))
        return BOUND_UNKNOWN;
    if (point->gflops < FAR_UNDER_ROOF * placed->binding_gflops && placed->limit->irregular_share > MOSTLY)
        return BOUND_LATENCY;
    /* Traffic that was not measured may be what holds it back. */
    if (isnan(placed->levels[placed->level_count - 1].bytes) &&
        below_or_unknown(point->gflops, NEAR_ROOF * placed->binding_gflops))
        return BOUND_UNKNOWN;
    if (placed->binding == ROOF_L1 && point->gflops < FAR_UNDER_ROOF * placed->binding_gflops)
        return BOUND_LATENCY;
    return placed->binding == placed->ceiling ? BOUND_COMPUTE : BOUND_MEMORY;
}

static double gain_from_cores(const struct placed_point *placed, struct report *report,
                              const struct platform *platform)
{
    const struct roofline_point *point = placed->point;
    double threads = platform_threads(platform) * nodes_used(report, point->cores);
    double roof =
        placed->ceiling_gflops * peak_rate(report, platform, &point->work, threads) / placed->peak_gflops;
    double now = placed->ceiling_gflops;
    for (const struct level_figures *level = placed->levels; level < placed->levels + placed->level_count;
         level++) {
        double allowed = allowed_gflops(placed, level);
        now = fmin(now, allowed);
        roof = fmin(roof,
                    allowed * roofline_rate(report, platform, level->roof, threads) / level->bandwidth_gbs);
    }
    return roof / now;
}

static uint64_t hottest_function(struct report *report, const struct roofline_point *point)
{
    const GPtrArray *points = roofline_points(report);
    if (point->scope == SCOPE_PROGRAM && points->len > 1)
        point = points->pdata[1];
    return point->loop ? point->loop->function : 0;
}

void roofline_place(struct placed_point *placed, struct report *report, const struct roofline_point *point,
                    const struct platform *platform)
{
    *placed = (struct placed_point){
        .point = point, .basis = point->basis, .processor = report_facts(report)->processor};
    placed->build = build_of_function(report, hottest_function(report, point));
    placed->has_narrow_vectors =
        point->work.vector_bytes <= placed->processor->narrow_vector_bytes * point->work.flop_instructions;
    if (platform && platform->is_disturbed)
        placed->basis = basis_worst(placed->basis, BASIS_WEAK);
    placed->peak_gflops = peak_rate(report, platform, &point->work, point->cores);
    find_ceiling(placed, report, platform);
    add_levels(placed, report, platform);
    for (struct level_figures *level = placed->levels; level < placed->levels + placed->level_count;
         level++) {
        level->bandwidth_gbs = roofline_rate(report, platform, level->roof, point->cores);
        double allowed = allowed_gflops(placed, level);
        level->roof_gflops = isnan(allowed) ? NAN : fmin(allowed, placed->peak_gflops);
    }
    find_limit(placed);
    placed->roof_gflops = point->work.flops > 0 ? fmin(placed->limit->roof_gflops, placed->peak_gflops) : NAN;
    double allowed = allowed_gflops(placed, placed->limit);
    placed->binding_gflops = fmin(allowed, placed->ceiling_gflops);
    placed->binding = allowed == placed->binding_gflops ? placed->limit->roof : placed->ceiling;
    placed->bound = find_bound(placed);
    placed->is_above_roof = point->gflops > ABOVE_ROOF * placed->roof_gflops;
    placed->more_cores = platform ? gain_from_cores(placed, report, platform) : NAN;
}
