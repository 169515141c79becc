#include "libcollect/fingerprint/counts/estimates.h"

#include <stdlib.h>
#include <sys/param.h>

/* The model of counting's cost, beside each block's own: leaving for a call of MPI or OpenMP and coming back,
 * and fetching a block and its counter for the first time in a window. */
#define RETURN_COST_NS 20
#define COLD_BLOCK_COST_NS 30

/* More blocks than this overflow the caches and predictors for code. Each of them then costs this much more,
 * give or take all of it. */
#define CACHED_BLOCKS 2000
#define UNCACHED_BLOCK_COST_NS 120

/* Of going through the blocks after a window, for each. */
#define SURVEY_COST_NS 4

/* The model's standard error as a share of itself, and what measurements in other windows leave of that at
 * best. */
#define MODEL_ERROR 0.4
#define LEAST_MODEL_ERROR 0.1

/* Translating upsets caches and predictors, which costs up to about this share of its time again. A window
 * that has spent more than the second share on it says nothing about rates. Other windows then stand for the
 * work around it, with the third as the standard error. */
#define DISPATCH_ERROR 0.15
#define SPOILING_SHARE 0.5
#define UNLIKE_ERROR 0.2

/* One measurement of the slowdown is this far off, and about the last ten correct the model. */
#define MEASUREMENT_ERROR 0.12
#define MEASUREMENT_MEMORY 0.9
#define MODEL_WEIGHT (MEASUREMENT_ERROR * MEASUREMENT_ERROR / (MODEL_ERROR * MODEL_ERROR))

/* Counting does not speed code up by more than this, so such a reading is of something else. */
#define LARGEST_SPEEDUP 1.5

/* A word that has turned is less sure than the model of a small slowdown. Nor is it believed if it shows over
 * this many times the modelled speed. Else its standard error is the last share of the time that it finds
 * added. */
#define LEAST_TURNING_SLOWDOWN 0.4
#define LARGEST_TURNING_SPEEDUP 1.25
#define TURNING_ERROR 0.2

/* A block's count may be off by one for each interruption, which for a few steps would match too much. */
#define STEPS_PER_MISCOUNT 32
#define MOST_MISCOUNTS 4

/* A window is compared with the last few, not with the mean of all: evenly spaced windows measure a slow
 * change without error. */
#define RATE_MEMORY (2.0 / 3)
#define RATE_NOISE 1.2 /* the variance of that comparison, over a window's own */
#define NEGLIGIBLE_RATE 1e-9F

struct survey {
    double modelled_ns, uncached_ns;    /* the second is a part of the first */
    const struct pace_reading *reading; /* the first that a block confirms */
};

/* How a window's counts enter each series. */
struct weighing {
    double native_ns, gain, doubt, novelty;
};

static bool has_run(const struct blocks *blocks, uint32_t index)
{
    return !counters_are_equal(blocks->counters[index], blocks->estimates[index].seen);
}

static bool confirms(const struct code_block *block, int64_t passes, const struct pace_reading *reading)
{
    return block->pc >= reading->function && block->pc < reading->function_end &&
           labs(passes - reading->steps) <= MIN(passes / STEPS_PER_MISCOUNT, MOST_MISCOUNTS);
}

static struct survey survey_blocks(const struct blocks *blocks, const struct window *window)
{
    const struct pace_reading *first = window->readings.list, *confirmed = first + window->readings.count;
    uint64_t cost_ps = 0, cold_blocks = 0;
    for (uint32_t i = 0; i < blocks->count; i++) {
        if (!has_run(blocks, i))
            continue;
        struct counters now = blocks->counters[i], seen = blocks->estimates[i].seen;
        int64_t passes = block_runs(&blocks->list[i], seen, now).passes;
        cost_ps += (now.entries - seen.entries) * blocks->list[i].cost_ps;
        cold_blocks++;
        for (const struct pace_reading *reading = first; reading < confirmed; reading++)
            if (confirms(&blocks->list[i], passes, reading))
                confirmed = reading;
    }
    double uncached_ns = (double)(MAX(cold_blocks, CACHED_BLOCKS) - CACHED_BLOCKS) * UNCACHED_BLOCK_COST_NS;
    double other_ns = (double)(cold_blocks * COLD_BLOCK_COST_NS + window->returns * RETURN_COST_NS);
    return (struct survey){(double)cost_ps / 1000 + other_ns + uncached_ns, uncached_ns,
                           confirmed < first + window->readings.count ? confirmed : NULL};
}

static bool is_plausible(const struct pace_reading *reading, double modelled)
{
    if (reading && reading->has_turned)
        return modelled > LEAST_TURNING_SLOWDOWN && reading->speed * (1 + modelled) < LARGEST_TURNING_SPEEDUP;
    return reading && reading->speed < LARGEST_SPEEDUP;
}

/* The model's costs overlap with the program's own work, so it yields a slowdown and not a time to subtract.
 */
static struct weighing find_native_time(struct count_estimator *estimator, const struct window *window,
                                        struct survey survey)
{
    double counting_ns = window->work_ns - window->dispatch_ns;
    double modelled = survey.modelled_ns / counting_ns;
    estimator->products *= MEASUREMENT_MEMORY;
    estimator->squares *= MEASUREMENT_MEMORY;
    if (is_plausible(survey.reading, modelled)) {
        estimator->products += modelled * (1 / survey.reading->speed - 1);
        estimator->squares += modelled * modelled;
        return (struct weighing){
            .native_ns = survey.reading->speed * counting_ns,
            .doubt = survey.reading->has_turned ? TURNING_ERROR * (1 - survey.reading->speed) : 0};
    }
    double unmeasured = MODEL_WEIGHT / (estimator->squares + MODEL_WEIGHT);
    double slowdown = modelled * MAX(unmeasured * (estimator->products / MODEL_WEIGHT + 1), 0);
    double native_ns = counting_ns / (1 + slowdown);
    double model_error = MODEL_ERROR + survey.uncached_ns / MAX(survey.modelled_ns, 1);
    double doubt = slowdown / (1 + slowdown) * MAX(unmeasured * model_error, LEAST_MODEL_ERROR) +
                   DISPATCH_ERROR * window->dispatch_ns / counting_ns;
    return (struct weighing){.native_ns = native_ns, .doubt = doubt};
}

static void add_to_series(struct series *series, double amount, const struct weighing *weighing)
{
    double surprise = amount - series->rate * weighing->native_ns;
    series->weighted += (float)(weighing->gain * amount);
    series->doubt += (float)(weighing->gain * amount * weighing->doubt);
    series->variance += (float)(weighing->gain * weighing->gain * surprise * surprise / RATE_NOISE);
    series->rate += (float)(weighing->novelty * surprise / weighing->native_ns);
    if (series->rate < NEGLIGIBLE_RATE)
        series->rate = 0;
}

/* Windows open by time, so each has a say in proportion to its length, however slowly it ran. */
static struct weighing weigh(struct count_estimator *estimator, const struct blocks *blocks,
                             const struct window *window)
{
    estimator->was_spoiled = window->dispatch_ns > SPOILING_SHARE * window->work_ns;
    if (estimator->was_spoiled)
        return (struct weighing){.native_ns = 1};
    struct weighing weighing = find_native_time(estimator, window, survey_blocks(blocks, window));
    estimator->weight_ns += window->work_ns;
    estimator->recent_weight_ns = RATE_MEMORY * estimator->recent_weight_ns + window->work_ns;
    weighing.gain = window->work_ns / weighing.native_ns;
    weighing.novelty = window->work_ns / estimator->recent_weight_ns;
    return weighing;
}

double estimates_add_window(struct count_estimator *estimator, struct blocks *blocks,
                            const struct window *window)
{
    struct weighing weighing = weigh(estimator, blocks, window);
    double flops = 0, accesses = 0;
    for (uint32_t i = 0; i < blocks->count; i++) {
        struct block_estimate *estimate = &blocks->estimates[i];
        double repeats = 0;
        if (has_run(blocks, i)) {
            const struct code_block *block = &blocks->list[i];
            struct counters now = blocks->counters[i];
            repeats = (double)block_runs(block, estimate->seen, now).repeats;
            estimate->seen = now;
            flops += repeats * block->flops;
            accesses += repeats * block->accesses;
        }
        if (repeats != 0 || estimate->repeats.rate != 0)
            add_to_series(&estimate->repeats, repeats, &weighing);
    }
    estimator->last_flops = flops;
    estimator->last_gain = weighing.gain;
    add_to_series(&estimator->flops, flops, &weighing);
    add_to_series(&estimator->accesses, accesses, &weighing);
    return window->work_ns - weighing.native_ns + SURVEY_COST_NS * (double)blocks->count;
}

/* The time outside windows varies as they do, which adds to the error of their mean. */
struct extension estimates_extend(const struct count_estimator *estimator, double inside_ns,
                                  double outside_ns, double unlike_ns)
{
    double scatter_ns = __builtin_sqrt(outside_ns * (inside_ns + outside_ns));
    return (struct extension){outside_ns / estimator->weight_ns, scatter_ns / estimator->weight_ns,
                              UNLIKE_ERROR * unlike_ns / MAX(outside_ns, 1)};
}

struct guess estimates_take_guess(struct series *series, struct extension extension)
{
    struct guess guess = {series->weighted * extension.scale,
                          __builtin_sqrt(series->variance) * extension.scatter_scale,
                          (series->doubt + series->weighted * extension.doubt) * extension.scale};
    *series = (struct series){.rate = series->rate};
    return guess;
}

void estimates_add_scatter(uint64_t *total, double scatter)
{
    *total = (uint64_t)(__builtin_sqrt((double)*total * (double)*total + scatter * scatter) + 0.5);
}
