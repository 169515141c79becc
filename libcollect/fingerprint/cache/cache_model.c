/* Hands each batch to the tiers, and decides when the dearer models get a burst. */
#include "libcollect/fingerprint/cache/cache_model.h"

#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/evenness.h"
#include "libcollect/fingerprint/cache/hardware.h"
#include "libcollect/fingerprint/cache/shadow.h"
#include "libcollect/fingerprint/cache/sharing.h"
#include "libcollect/fingerprint/cache/strides.h"
#include "libcollect/fingerprint/cache/tier.h"
#include "libcollect/fingerprint/cache/trip_gaps.h"
#include "libcollect/fingerprint/cache/unbundle.h"
#include "profile/tables/ids.h"

/* Lengths are in accesses, and pauses in entries. Pauses grow with the entries seen so far, so that a short
 * run is well covered and a long one pays about 0.1 ns for each access and model. */
struct burst_plan {
    uint64_t length;
    uint64_t wanted_length; /* of a burst that a source asked for */
    uint64_t longest_pause;
    uint64_t growth; /* a pause is at most the entries so far over this */
};

/* Long enough for the third level of strides in loops of a thousand trips. */
static const struct burst_plan stride_plan = {7 << 20, 1 << 19, 256 << 20, 1};
static const struct burst_plan hardware_plan = {1 << 14, 1 << 14, 16 << 20, 12};
/* Long enough for several runs of a loop of a few thousand trips. */
static const struct burst_plan shadow_plan = {1 << 16, 1 << 15, 64 << 20, 2};

/* The search for dependences is paid for by shorter bursts of strides. Costs are in their units. */
#define SHADOW_COST 3
#define GAP_COST 32
#define PARTS_PER_TRIP_SAMPLE 8

/* A source with one in MAJOR_SOURCES of all fetches gets each burst that it asks for. A large program has
 * thousands of lesser ones, which share an allowance. Their refused wishes add up, and count from one in
 * MAJOR_CROWDS of all fetches on: each copy in an unrolled loop is a lesser source. */
#define MAJOR_SOURCES 128
#define MAJOR_CROWDS 32
#define FREE_WISHES 48
#define ACCESSES_PER_WISH (32 << 20)

/* A sample of lines serves for this many accesses, and the next one's first touches are unknown. The smallest
 * caches refill at once, and theirs must change often: it may hold a hot line or a small array, or miss it.
 */
#define DENSE_SAMPLE_ACCESSES (UINT64_C(1) << 23)
#define SPARSE_SAMPLE_ACCESSES (UINT64_C(1) << 35)

/* The dense sample is held against the lines in use when it is new, then after this many fetches into the
 * smallest cache, and so on at twice the distance each time: a review takes time, and a change first touches.
 * A cold start's first samples take so many lines that they need none. */
#define REVIEW_LINES (UINT64_C(1) << 16)
#define REVIEW_FROM_SHIFT 2

/* A sample with this many times its share of a batch holds a hot line. */
#define HOT_FACTOR 3

/* The first tier has a sample of its own, and the others share one. */
enum {
    DENSE,
    SPARSE,
    SAMPLES
};

struct burst {
    uint64_t left;    /* 0 during a pause */
    uint64_t next_at; /* the access at which the next regular one starts */
};

struct cache_model {
    bool is_cold;           /* nothing ran before the window that comes next */
    uint64_t close_entries; /* the clock of what does not run while it skims */
    bool look_begins;       /* it gets bursts at once: it may be the only one of its code */
    uint64_t random;
    struct tier tiers[TIERS];
    uint64_t renew_at[SAMPLES];                  /* the access at which other lines are chosen */
    uint64_t review_at_lines, review_step_lines; /* in the first tier's fetches */
    struct choice choices[SAMPLES];
    struct strides *strides;
    struct hardware *hardware;
    struct shadow *shadow;
    struct sharing *sharing;
    struct burst stride_burst, hardware_burst, shadow_burst;
    uint64_t burst_parts; /* also what the search for dependences draws its random numbers from */
    uint64_t stride_debt;
    uint64_t shadow_wishes; /* granted so far */
    uint64_t minor_wishes;  /* granted so far */
    uint64_t refused_lines; /* of the wishes since the last that was granted */
    struct selection selection;
    struct unbundled part; /* for bursts */
    struct sources sources;
};

static uint64_t next_random(struct cache_model *model)
{
    return id_mix(0, model->random++);
}

struct cache_model *cache_model_create(struct thread *thread, bool full_mode)
{
    struct cache_model *model = memory_map_spare(sizeof *model, thread);
    if (!model)
        return NULL;
    selection_use_vectors(true);
    model->is_cold = full_mode;
    /* Threads and ranks that run the same code then choose different lines, and their errors average out. */
    model->random = id_mix(thread->number, (uint64_t)thread->tid);
    sources_init(&model->sources, thread);
    for (unsigned i = 0; i < TIERS; i++)
        if (!tier_init(&model->tiers[i], i, &model->sources))
            return NULL;
    model->strides = strides_create(&model->sources);
    model->hardware = hardware_create(&model->sources);
    model->shadow = shadow_create(&model->sources);
    model->sharing = sharing_create(&model->sources, next_random(model));
    return model->strides && model->hardware && model->shadow && model->sharing ? model : NULL;
}

static void draw_sample(struct cache_model *model, unsigned sample, bool is_in_window)
{
    uint64_t seed = next_random(model);
    for (unsigned i = sample; i < (sample == DENSE ? 1 : TIERS); i++) {
        if (is_in_window)
            tier_flush(&model->tiers[i]);
        tier_begin(&model->tiers[i], seed, model->is_cold);
    }
    model->renew_at[sample] =
        model->close_entries + (sample == DENSE ? DENSE_SAMPLE_ACCESSES : SPARSE_SAMPLE_ACCESSES);
    if (sample == DENSE) {
        model->review_at_lines = model->is_cold ? REVIEW_LINES : 0;
        model->review_step_lines = REVIEW_LINES;
    }
}

static void review_dense_sample(struct cache_model *model, const struct trace_batch *batch)
{
    struct tier *tier = &model->tiers[0];
    if (tier->fetched_lines < model->review_at_lines || tier->sample.shift < REVIEW_FROM_SHIFT ||
        model->sources.skims)
        return;
    uint64_t seed = next_random(model);
    if (evenness_find_better(batch, tier->sample, &seed))
        tier_resample(tier, seed);
    model->review_at_lines = tier->fetched_lines + model->review_step_lines;
    model->review_step_lines *= 2;
}

static void set_skimming(struct cache_model *model, bool skims)
{
    model->sources.skims = skims;
    model->look_begins = !skims && !model->is_cold;
    model->tiers[0].counts_accesses = !skims;
    model->tiers[1].counts_accesses = skims;
}

/* The next access will not follow the last, or their sites and sources will be others. */
static void break_bursts(struct cache_model *model)
{
    strides_end_burst(model->strides);
    shadow_end_burst(model->shadow);
}

void cache_model_skim(struct cache_model *model, bool skims)
{
    sources_flush(&model->sources);
    set_skimming(model, skims);
    if (skims)
        break_bursts(model);
    else
        draw_sample(model, DENSE, true);
}

void cache_model_begin_window(struct cache_model *model, unsigned weight)
{
    model->sources.window_weight = weight;
    set_skimming(model, false);
    draw_sample(model, DENSE, false);
    draw_sample(model, SPARSE, false);
    model->is_cold = false;
    model->selection.caller_before = 0;
    sharing_begin_window(model->sharing);
}

static void burst_start_if_due(struct cache_model *model, struct burst *burst, const struct burst_plan *plan,
                               bool is_wanted, uint64_t *random)
{
    uint64_t now = model->close_entries;
    if (now >= burst->next_at) {
        uint64_t pause = now / plan->growth < plan->longest_pause ? now / plan->growth : plan->longest_pause;
        /* A fixed pause could fall into step with the program. */
        burst->next_at = now + plan->length + pause / 2 + id_mix(0, (*random)++) % (pause + 1);
        burst->left = plan->length;
    } else if (is_wanted && burst->left < plan->wanted_length) {
        burst->left = plan->wanted_length;
    }
}

/* Returns whether that ends the burst. */
static bool burst_spend(struct burst *burst, uint64_t cost)
{
    burst->left -= cost < burst->left ? cost : burst->left;
    return burst->left == 0;
}

static bool grant_wish(struct cache_model *model)
{
    uint64_t lines = model->sources.burst_wish, all = model->tiers[0].fetched_lines;
    if (!lines)
        return false;
    model->sources.burst_wish = 0;
    model->refused_lines += lines;
    if (lines * MAJOR_SOURCES < all && model->refused_lines * MAJOR_CROWDS < all) {
        if (model->minor_wishes >= FREE_WISHES + model->close_entries / ACCESSES_PER_WISH)
            return false;
        model->minor_wishes++;
    }
    model->refused_lines = 0;
    return true;
}

/* Returns the cost. */
static uint64_t seek_dependences(struct cache_model *model, const struct selection *part)
{
    uint64_t cost = 0;
    if (model->shadow_burst.left) {
        uint64_t words = shadow_consume(model->shadow, part);
        if (burst_spend(&model->shadow_burst, words))
            shadow_end_burst(model->shadow);
        cost = SHADOW_COST * words;
    }
    if (++model->burst_parts % PARTS_PER_TRIP_SAMPLE == 0 || cost)
        cost += GAP_COST * (uint64_t)trip_gaps_sample(&model->sources, part, id_mix(1, model->burst_parts));
    return cost;
}

/* A loop that fetches nothing has no source to ask for it. Its strides are needed too. Part of the
 * allowance is kept for loops that have had no burst. */
static void grant_shadow_wish(struct cache_model *model)
{
    uint64_t allowance = FREE_WISHES / 2 + model->close_entries / ACCESSES_PER_WISH;
    if (model->shadow_burst.left || model->shadow_wishes >= allowance + FREE_WISHES ||
        !shadow_wants_burst(model->shadow, model->selection.batch, model->shadow_wishes >= allowance))
        return;
    model->shadow_wishes++;
    model->shadow_burst.left = shadow_plan.wanted_length;
    if (!model->stride_burst.left) {
        model->stride_burst.left = (SHADOW_COST + 1) * shadow_plan.wanted_length;
        model->stride_debt += model->stride_burst.left;
    }
}

/* What was spent outside their bursts shortens the next regular one, by half at most. */
static void pay_stride_debt(struct cache_model *model)
{
    if (model->stride_burst.left != stride_plan.length)
        return;
    model->stride_burst.left -=
        model->stride_debt < stride_plan.length / 2 ? model->stride_debt : stride_plan.length / 2;
    model->stride_debt -= stride_plan.length - model->stride_burst.left;
}

static bool is_in_burst(const struct cache_model *model)
{
    return model->stride_burst.left || model->hardware_burst.left || model->shadow_burst.left;
}

static void run_bursts(struct cache_model *model)
{
    bool is_wanted = grant_wish(model) || model->look_begins;
    burst_start_if_due(model, &model->stride_burst, &stride_plan, is_wanted, &model->random);
    burst_start_if_due(model, &model->hardware_burst, &hardware_plan, is_wanted, &model->random);
    burst_start_if_due(model, &model->shadow_burst, &shadow_plan, model->look_begins, &model->burst_parts);
    model->look_begins = false;
    pay_stride_debt(model);
    grant_shadow_wish(model);
    const struct selection *part = &model->part.selection;
    for (uint32_t next = 0; next < model->selection.batch->count && is_in_burst(model);) {
        next = unbundle(&model->part, &model->selection, next);
        uint64_t cost = seek_dependences(model, part);
        model->stride_debt += model->stride_burst.left ? 0 : cost;
        if (model->stride_burst.left &&
            burst_spend(&model->stride_burst, cost + strides_consume(model->strides, part)))
            strides_end_burst(model->strides);
        if (model->hardware_burst.left) {
            hardware_consume(model->hardware, part);
            burst_spend(&model->hardware_burst, part->batch->count);
        }
    }
}

static void reset_sources(struct cache_model *model)
{
    break_bursts(model);
    for (unsigned i = 0; i < TIERS; i++)
        tier_forget_sources(&model->tiers[i]);
    sources_reset(&model->sources);
}

static void open_batch(struct cache_model *model, const struct trace_batch *batch)
{
    _Static_assert(TIERS == 3, "two tiers share the sparse sample");
    const struct tier *tiers = model->tiers;
    for (unsigned sample = 0; sample < SAMPLES; sample++)
        if (model->close_entries >= model->renew_at[sample])
            draw_sample(model, sample, true);
    review_dense_sample(model, batch);
    model->choices[DENSE].sample = tiers[0].sample;
    model->choices[SPARSE].sample = tiers[tiers[1].sample.shift <= tiers[2].sample.shift ? 1 : 2].sample;
    unsigned first = model->sources.skims ? SPARSE : DENSE;
    selection_open(&model->selection, batch, model->choices + first, SAMPLES - first);
    /* The sparse sample lasts long, and may hold a hot line all that time. Its caches are too large to care.
     */
    if (model->choices[SPARSE].count > HOT_FACTOR * batch->count >> model->choices[SPARSE].sample.shift)
        selection_drop_repeats(&model->selection, &model->choices[SPARSE]);
}

void cache_model_consume(struct cache_model *model, const struct trace_batch *batch)
{
    if (!batch->count)
        return;
    if (sources_are_crowded(&model->sources))
        reset_sources(model);
    model->sources.generation = atomic_load_explicit(&objects_generation, memory_order_relaxed);
    open_batch(model, batch);
    if (!model->sources.skims)
        tier_consume(&model->tiers[0], &model->selection, &model->choices[DENSE]);
    tier_consume(&model->tiers[1], &model->selection, &model->choices[SPARSE]);
    selection_narrow(&model->selection, &model->choices[SPARSE], model->tiers[2].sample);
    tier_consume(&model->tiers[2], &model->selection, &model->choices[SPARSE]);
    /* Lines age by what a cache of the second tier fetches: the first would count each reuse as new data. */
    sharing_consume(model->sharing, &model->selection, model->tiers[1].fetched_lines);
    if (!model->sources.skims) {
        run_bursts(model);
        model->close_entries += batch->count;
    }
    selection_close(&model->selection);
}

void cache_model_flush(struct cache_model *model)
{
    break_bursts(model);
    for (unsigned i = 0; i < TIERS; i++)
        tier_flush(&model->tiers[i]);
    sources_flush(&model->sources);
}

void cache_model_end_window(struct cache_model *model)
{
    cache_model_flush(model);
}

void cache_model_forget_sites(struct cache_model *model)
{
    break_bursts(model);
    sources_forget_sites(&model->sources);
}
