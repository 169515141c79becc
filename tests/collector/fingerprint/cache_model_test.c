/* The cache model against a plain LRU simulator and hand counts. */
#include "libcollect/fingerprint/cache/tier.h"
#include "libcollect/heap/objects.h"
#include "profile/tables/ids.h"
#include "tests/collector/fingerprint/cache_rig.h"
#include "tests/lib/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BASE UINT64_C(0x7f1200000000)
#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

/* Places on the grid of sizes. */
enum {
    AT_8K = 0,
    AT_32K = 4,
    AT_1M = 14,
    AT_8M = 20,
    AT_32M = 24,
    AT_256M = 30
};

#define AT_SIZE(rig, table, column, size) \
    RIG_SUM(rig, table, row->tier == (size) / TIER_SIZES, row->column[(size) % TIER_SIZES])
/* The inputs are fixed, so these shares cover the model's sampling and no chance. A share of 0 is for runs so
 * short that every line is followed. The sample lies evenly in an array, so a sweep is good to 1 %, or to
 * 3 % where it is seen only in bursts or through the one line in 128 that threads share. Random accesses and
 * mixtures meet the sample unevenly, and get up to 5 %. Contention is drawn at random, and gets 10 %. */
#define ASSERT_NEAR(value, expected, share) assert_near(value, expected, share, #value, __LINE__)

static void assert_near(double value, double expected, double share, const char *text, unsigned line)
{
    bool is_near = fabs(value - expected) <= share * fabs(expected);
    if (!is_near)
        printf("# line %u: %.6g is not near %.6g\n", line, value, expected);
    CU_assertImplementation(is_near, line, text, __FILE__, "", CU_FALSE);
}

static void sweep(struct rig *rig, uint32_t site, uint64_t start, uint64_t bytes, uint64_t step)
{
    for (uint64_t offset = 0; offset < bytes; offset += step)
        rig_access(rig, site, BASE + start + offset);
}

/* One fully associative cache, kept as a list. */
struct plain_cache {
    size_t capacity, count;
    struct plain_line {
        uint64_t line, used, changed;
    } lines[1024];
    double fetches, used_bytes, writebacks, changed_bytes;
};

static void plain_evict(struct plain_cache *cache)
{
    const struct plain_line *line = &cache->lines[--cache->count];
    cache->used_bytes += __builtin_popcountll(line->used);
    cache->writebacks += line->changed != 0;
    cache->changed_bytes += __builtin_popcountll(line->changed);
}

static void plain_touch_byte(struct plain_cache *cache, uint64_t address, bool writes)
{
    size_t place = 0;
    while (place < cache->count && cache->lines[place].line != address / 64)
        place++;
    struct plain_line line = {address / 64, 0, 0};
    if (place < cache->count) {
        line = cache->lines[place];
    } else {
        cache->fetches++;
        if (cache->count == cache->capacity)
            plain_evict(cache);
        place = cache->count++;
    }
    line.used |= UINT64_C(1) << address % 64;
    line.changed |= (uint64_t)writes << address % 64;
    memmove(cache->lines + 1, cache->lines, place * sizeof line);
    cache->lines[0] = line;
}

/* The same for fetches alone, fast enough for long runs. Its lines form a ring with the last one as its head.
 */
#define LISTED_LINES (4 * MIB / 64)
struct listed_cache {
    uint32_t room;
    double fetches;
    struct {
        uint32_t newer, older;
        bool is_held;
    } lines[LISTED_LINES + 1];
};

static struct listed_cache *listed_create(uint64_t bytes)
{
    struct listed_cache *cache = g_new0(struct listed_cache, 1);
    cache->room = bytes / 64;
    cache->lines[LISTED_LINES].newer = cache->lines[LISTED_LINES].older = LISTED_LINES;
    return cache;
}

static void listed_remove(struct listed_cache *cache, uint32_t line)
{
    cache->lines[cache->lines[line].newer].older = cache->lines[line].older;
    cache->lines[cache->lines[line].older].newer = cache->lines[line].newer;
    cache->lines[line].is_held = false;
    cache->room++;
}

static void listed_touch(struct listed_cache *cache, uint32_t line)
{
    cache->fetches += !cache->lines[line].is_held;
    if (cache->lines[line].is_held)
        listed_remove(cache, line);
    else if (!cache->room)
        listed_remove(cache, cache->lines[LISTED_LINES].newer);
    uint32_t newest = cache->lines[LISTED_LINES].older;
    cache->lines[line].older = newest;
    cache->lines[line].newer = LISTED_LINES;
    cache->lines[line].is_held = true;
    cache->lines[newest].newer = cache->lines[LISTED_LINES].older = line;
    cache->room--;
}

/* A short run takes every line, so nothing may differ: not with flushes, nor with accesses across lines. */
static void test_short_run_equals_plain_simulator(void)
{
    enum {
        SIZES = 6
    };
    static struct plain_cache caches[SIZES];
    struct rig *rig = rig_create(true);
    GRand *random = g_rand_new_with_seed(1);
    for (unsigned site = 0; site < 14; site++) {
        rig->sites[site].bytes = 1 << site / 2;
        rig->sites[site].traits = site % 2 ? TRAIT_WRITE : TRAIT_READ;
    }
    for (int i = 0; i < 40000; i++) {
        unsigned site = g_rand_int_range(random, 0, 14);
        uint64_t address = BASE + g_rand_int_range(random, 0, 60 * KIB >> g_rand_int_range(random, 0, 4));
        rig_access(rig, site, address);
        for (unsigned size = 0; size < SIZES; size++) {
            caches[size].capacity = cache_size_bytes(size) / 64;
            for (unsigned byte = 0; byte < rig->sites[site].bytes; byte++)
                plain_touch_byte(&caches[size], address + byte, site % 2);
        }
        if (i % 7000 == 0)
            cache_model_flush(rig->model);
    }
    rig_end_window(rig);
    for (unsigned size = 0; size < SIZES; size++) {
        while (caches[size].count)
            plain_evict(&caches[size]);
        ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, size), caches[size].fetches, 0);
        ASSERT_NEAR(AT_SIZE(rig, fetches, used_bytes, size), caches[size].used_bytes, 0);
        ASSERT_NEAR(AT_SIZE(rig, writebacks, writebacks, size), caches[size].writebacks, 0);
        ASSERT_NEAR(AT_SIZE(rig, writebacks, changed_bytes, size), caches[size].changed_bytes, 0);
    }
    g_rand_free(random);
    rig_destroy(rig);
}

static void assert_choice(const struct trace_batch *batch, const struct choice *choice)
{
    uint32_t count = 0, wrong = 0;
    for (size_t i = 0; i < batch->count; i++) {
        bool is_wanted = false;
        for (unsigned byte = 0; byte < batch->sites[batch->tags[i].site].bytes; byte++)
            is_wanted |= line_sample_has(choice->sample, (batch->addresses[i] + byte) / 64);
        wrong += is_wanted && choice->indexes[count++] != i;
    }
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT_EQUAL(choice->count, count);
}

static void test_chosen_accesses_are_those_to_sampled_lines(void)
{
    static struct selection selection;
    static struct choice choices[3];
    struct rig *rig = rig_create(true);
    GRand *random = g_rand_new_with_seed(2);
    for (unsigned site = 0; site < 8; site++)
        rig->sites[site].bytes = 1 << site >> 1;
    for (unsigned round = 0; round < 60; round++) {
        struct trace_batch batch = {rig->addresses, rig->tags, g_rand_int_range(random, 1, TRACE_BATCH_MAX),
                                    false, rig->sites};
        size_t calls = 0;
        for (size_t i = 0; i < batch.count; i++) {
            uint32_t site = g_rand_int_range(random, 0, 8);
            rig->tags[i] = trace_tag_make(rig->sites, site, g_rand_int(random));
            rig->addresses[i] = site ? BASE + g_rand_int(random) : 0;
            calls += !site;
        }
        selection_use_vectors(round % 3);
        for (unsigned i = 0; i < 3; i++)
            choices[i].sample = line_sample_make(3 * round + i, (round + i) % 8);
        selection_open(&selection, &batch, choices, 2);
        selection_choose(&selection, &choices[2]);
        CU_ASSERT_EQUAL(selection.call_count, calls);
        for (unsigned i = 0; i < 3; i++)
            assert_choice(&batch, &choices[i]);
        selection_narrow(&selection, choices, line_sample_make(3 * round, round % 8 + 2));
        assert_choice(&batch, choices);
    }
    g_rand_free(random);
    rig_destroy(rig);
}

/* With uniformly random accesses, a cache holds its share of the lines. */
static void test_random_accesses_follow_the_formula(void)
{
    const double accesses = 2e7, bytes = 2 * MIB;
    struct rig *rig = rig_create(true);
    for (uint64_t i = 0, state = 1; i < (uint64_t)accesses; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        rig_access(rig, 0, BASE + (state >> 40) % (uint64_t)bytes / 8 * 8);
    }
    rig_end_window(rig);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_32K), accesses * (1 - 32 * KIB / bytes), 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_1M), accesses / 2, 0.03);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_32M), bytes / 64, 0.03);
    ASSERT_NEAR(RIG_SUM(rig, patterns, true, row->jumps), RIG_SUM(rig, patterns, true, row->steps[0]), 0.01);
    CU_ASSERT(RIG_SUM(rig, patterns, true, row->prefetched_lines) <
              0.02 * RIG_SUM(rig, patterns, true, row->new_lines));
    rig_destroy(rig);
}

static void test_sweeps_over_a_large_array(void)
{
    const double lines = 200.0 * MIB / 64;
    struct rig *rig = rig_create(true);
    rig->sites[1].traits = TRAIT_WRITE;
    sweep(rig, 0, 0, 200 * MIB, 32);
    sweep(rig, 1, 0, 200 * MIB, 64);
    rig_end_window(rig);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_32M), 2 * lines, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_256M), lines, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, used_bytes, AT_1M), (16 + 8) * lines, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, writebacks, changed_bytes, AT_32M), 8 * lines, 0.01);
    ASSERT_NEAR(RIG_SUM(rig, reuses, row->code == 2 && row->from_code == 1 && row->distance == AT_256M,
                        row->same_bytes),
                lines, 0.01);
    ASSERT_NEAR(RIG_SUM(rig, patterns, true, row->prefetched_lines),
                RIG_SUM(rig, patterns, true, row->new_lines), 0.03);
    rig_destroy(rig);
}

static void test_first_touches_of_a_window_are_unknown(void)
{
    struct rig *rig = rig_create(false);
    sweep(rig, 0, 0, 4 * MIB, 64);
    rig_end_window(rig);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_1M), 3.0 * MIB / 64, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, unknown, AT_1M), 1.0 * MIB / 64, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_8M), 0, 0);
    ASSERT_NEAR(AT_SIZE(rig, fetches, unknown, AT_8M), 4.0 * MIB / 64, 0.01);
    rig_destroy(rig);
}

static void test_a_window_counts_by_its_weight(void)
{
    struct rig *rig = rig_create(false);
    rig->sites[0].traits = TRAIT_WRITE;
    cache_model_begin_window(rig->model, 5);
    sweep(rig, 0, 0, 4 * MIB, 64);
    rig_end_window(rig);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_1M), 5 * 3.0 * MIB / 64, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, used_bytes, AT_32K), 5 * 4.0 * MIB / 8, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, writebacks, changed_bytes, AT_32K), 5 * 4.0 * MIB / 8, 0.01);
    rig_destroy(rig);
}

static void test_skimming_feeds_only_the_large_caches(void)
{
    const double lines = 4.0 * MIB / 64;
    struct rig *rig = rig_create(false);
    for (int pass = 0; pass < 3; pass++) {
        sweep(rig, 0, 0, 4 * MIB, 64);
        rig_drain(rig);
        cache_model_skim(rig->model, pass == 0);
    }
    rig_end_window(rig);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_32K), 2 * lines, 0.02);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_1M), 2.75 * lines, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, unknown, AT_8M), lines, 0.01);
    ASSERT_NEAR(RIG_SUM(rig, touches, true, row->accesses), 3 * lines, 0.01);
    ASSERT_NEAR(RIG_SUM(rig, touches, true, row->skimmed), lines, 0.01);
    rig_destroy(rig);
}

/* Seeded mixtures of sweeps, random accesses and hot lines, long enough for every sample to be thinned. */
static void test_long_mixtures_follow_a_plain_simulator(void)
{
    for (unsigned seed = 0; seed < 3; seed++) {
        GRand *random = g_rand_new_with_seed(seed);
        struct listed_cache *small = listed_create(32 * KIB), *large = listed_create(MIB);
        struct rig *rig = rig_create(true);
        for (int phase = 0; phase < 400; phase++) {
            uint64_t bytes = (uint64_t)g_rand_int_range(random, 4, 8) * KIB
                             << g_rand_int_range(random, 0, 10);
            uint64_t step = 8 << g_rand_int_range(random, 0, 5), noise = g_rand_int(random);
            bool is_random = g_rand_boolean(random);
            for (uint64_t i = 0; i < 40000; i++) {
                uint64_t offset = i % 2 ? i % 256 : (is_random ? id_mix(noise, i) : i * step) % bytes;
                rig_access(rig, i % 2, BASE + offset / 8 * 8);
                listed_touch(small, offset / 64);
                listed_touch(large, offset / 64);
            }
        }
        rig_end_window(rig);
        ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_32K), small->fetches, 0.04);
        ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_1M), large->fetches, 0.05);
        g_free(small);
        g_free(large);
        g_rand_free(random);
        rig_destroy(rig);
    }
}

/* The inner loop of a matrix product, on a row and a column. Together they overflow 8 KiB by half, so each
 * access to the column fetches, and every eighth to the row. Samples that are taken blindly often find a
 * tenth too few. The walk begins with the window, or after a sweep that suits every sample. */
static void test_every_sample_sees_a_column_overflow_the_cache(void)
{
    const uint64_t order = 168, row_bytes = order * 8, passes = 4;
    struct rig *rig = rig_create(false);
    double before = 0;
    for (int window = 0; window < 40; window++) {
        cache_model_begin_window(rig->model, 1);
        sweep(rig, 0, 64 * MIB, window % 2 * 4 * MIB, 64);
        for (uint64_t i = 0; i < passes; i++)
            for (uint64_t j = 0; j < order; j++)
                for (uint64_t k = 0; k < order; k++) {
                    rig_access(rig, 1, BASE + i * row_bytes + k * 8);
                    rig_access(rig, 2, BASE + MIB + k * row_bytes + j * 8);
                }
        rig_end_window(rig);
        double fetches = RIG_SUM(rig, fetches, row->code > 1 && row->tier == 0, row->fetches[AT_8K]);
        ASSERT_NEAR(fetches - before, (double)(passes * order * order) * 9 / 8, 0.1);
        before = fetches;
    }
    rig_destroy(rig);
}

#define STRIDE_SUM(rig, at, bytes, column) \
    RIG_SUM(rig, strides, row->level == (at) && row->stride == (uint64_t)(bytes), row->column)

static void test_column_walk(void)
{
    const uint64_t rows = 300, columns = 96, row_bytes = 4096;
    struct rig *rig = rig_create(true);
    for (uint64_t plane = 4; plane-- > 0;)
        for (uint64_t column = 0; column < columns; column++)
            sweep(rig, 0, plane * 2 * MIB + column * 8, rows * row_bytes, row_bytes);
    rig_end_window(rig);
    double accesses = 4.0 * rows * columns;
    ASSERT_NEAR(STRIDE_SUM(rig, 0, row_bytes, run_steps), (rows - 1) * STRIDE_SUM(rig, 0, row_bytes, runs),
                0);
    ASSERT_NEAR(STRIDE_SUM(rig, 0, row_bytes, steps), accesses, 0.01);
    ASSERT_NEAR(STRIDE_SUM(rig, 1, 8, longest), columns - 1, 0);
    ASSERT_NEAR(STRIDE_SUM(rig, 2, -2 * MIB, steps), 2, 0);
    ASSERT_NEAR(RIG_SUM(rig, reuses, true, row->lines), accesses * 7 / 8, 0.01);
    ASSERT_NEAR(RIG_SUM(rig, reuses, true, row->same_bytes), 0, 0);
    /* 300 lines fit 32 KiB but fall into one set, and 300 pages fit only the larger TLBs. */
    double seen = RIG_SUM(rig, patterns, true, row->accesses);
    ASSERT_NEAR(RIG_SUM(rig, patterns, true, row->conflicts[3]), seen * 7 / 8, 0.02);
    ASSERT_NEAR(RIG_SUM(rig, patterns, true, row->tlb_misses[0]), seen, 0.01);
    CU_ASSERT(RIG_SUM(rig, patterns, true, row->tlb_misses[1]) < 0.02 * seen);
    rig_destroy(rig);
}

static void test_masks_prefetches_and_streaming_stores(void)
{
    struct rig *rig = rig_create(true);
    rig->sites[0].traits = TRAIT_PREFETCH;
    rig->sites[1].bytes = 64;
    rig->sites[1].lane_bytes = 8;
    rig->sites[2].traits = TRAIT_WRITE | TRAIT_NON_TEMPORAL;
    for (uint64_t line = 0; line < 1000; line++) {
        rig_access(rig, 0, BASE + 64 * (line + 4));
        rig_access_lanes(rig, 1, BASE + 64 * line, 0xff05);
        rig_access(rig, 2, BASE + MIB + 64 * line);
    }
    rig_end_window(rig);
    ASSERT_NEAR(RIG_SUM(rig, fetches, row->code == 1 && row->tier == 0, row->fetches[AT_8K]), 1000, 0);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_8K), 1004, 0);
    ASSERT_NEAR(AT_SIZE(rig, fetches, used_bytes, AT_8K), 16000, 0);
    ASSERT_NEAR(RIG_SUM(rig, prefetches, row->use == 2, row->leads[3]), 996, 0); /* 13 entries ahead */
    rig_destroy(rig);
}

static void test_callers_and_objects(void)
{
    struct rig *rig = rig_create(true);
    rig->sites[0].in_library = 1;
    rig->sites[1].bytes = rig->sites[2].bytes = 0;
    static struct object array = {.id = 77, .kind = OBJECT_ALLOCATION, .path = 77, .bytes = 32 * KIB};
    objects_add((struct object_range){BASE, BASE + 32 * KIB, &array});
    rig_access(rig, 1, 0);
    sweep(rig, 0, 0, 48 * KIB, 8);
    rig_access(rig, 2, 0);
    rig_drain(rig);
    objects_remove(BASE, &array);
    sweep(rig, 0, 0, 8 * KIB, 8);
    rig_end_window(rig);
    ASSERT_NEAR(RIG_SUM(rig, touches, row->caller == 2 && row->object == 77, row->accesses), 4096, 0);
    ASSERT_NEAR(RIG_SUM(rig, touches, row->caller == 2 && row->object == 0, row->accesses), 2048, 0);
    ASSERT_NEAR(RIG_SUM(rig, touches, row->caller == 3 && row->object == 0, row->accesses), 1024, 0);
    ASSERT_NEAR(RIG_SUM(rig, objects, row->path == 77, row->bytes), 32 * KIB, 0);
    rig_destroy(rig);
}

static void test_hot_code_finds_room_after_much_cold_code(void)
{
    struct rig *rig = rig_create(true);
    for (uint32_t site = 1; site < RIG_SITES; site++)
        rig_access(rig, site, BASE + 64 * (uint64_t)site);
    sweep(rig, 0, 64 * MIB, 64 * MIB, 64);
    rig_end_window(rig);
    ASSERT_NEAR(RIG_SUM(rig, fetches, row->code == 1 && row->tier == 0, row->fetches[AT_32K]), MIB, 0.01);
    ASSERT_NEAR(AT_SIZE(rig, fetches, fetches, AT_32K), MIB + RIG_SITES, 0.01);
    CU_ASSERT(rig->rows[TABLE_fetches]->len < table_schemas[TABLE_fetches].max_rows);
    rig_destroy(rig);
}

static void test_pointer_chasing_against_indexing(void)
{
    enum {
        NODES = 4096
    };
    static uint64_t links[NODES], data[NODES];
    struct rig *rig = rig_create(true);
    for (uint64_t i = 0; i < NODES; i++)
        links[i] = (uintptr_t)&links[(i * 1229 + 351) % NODES];
    for (uint64_t i = 0, node = 0; i < NODES; i++, node = (node * 1229 + 351) % NODES) {
        rig_access(rig, 0, (uintptr_t)&links[node]);
        rig_access(rig, 1, (uintptr_t)&data[node]);
    }
    rig_end_window(rig);
    CU_ASSERT(RIG_SUM(rig, patterns, row->code == 1, row->chases) >= 7);
    CU_ASSERT(RIG_SUM(rig, patterns, row->code == 2, row->chase_tests) >= 7);
    ASSERT_NEAR(RIG_SUM(rig, patterns, row->code == 2, row->chases), 0, 0);
    rig_destroy(rig);
}

static void test_sharing(void)
{
    struct rig *one = rig_create(true), *two = rig_create(true);
    one->sites[0].traits = one->sites[1].traits = two->sites[1].traits = TRAIT_WRITE;
    sweep(one, 0, 1024 * MIB, 8 * MIB, 8);
    rig_drain(one);
    sweep(two, 0, 1024 * MIB, 8 * MIB, 32);
    rig_drain(two);
    ASSERT_NEAR(RIG_SUM(two, sharing, row->writer == 1, row->true_transfers), 8.0 * MIB / 64, 0.03);
    ASSERT_NEAR(RIG_SUM(two, sharing, true, row->used_bytes), 2.0 * MIB, 0.03);
    ASSERT_NEAR(RIG_SUM(two, sharing, true, row->contended), 0, 0);

    /* Two counters in one line, by threads that take turns on one core. */
    for (int slice = 0; slice < 100; slice++)
        for (int i = 0; i < 4 * TRACE_BATCH_MAX; i++)
            rig_access(slice % 2 ? two : one, 1, BASE + 2048 * MIB + 8 * (uint64_t)(slice % 2));
    ASSERT_NEAR(RIG_SUM(two, sharing, row->writer == 2, row->contended), 50.0 * 4 * TRACE_BATCH_MAX, 0.1);
    ASSERT_NEAR(RIG_SUM(two, sharing, true, row->true_contended), 0, 0);
    rig_destroy(one);
    rig_destroy(two);
}

/* Each look finds one column being walked again and again, and never the step to the next. */
static void test_column_step_between_looks(void)
{
    static const uint64_t columns[] = {3, 9, 19, 26, 40, 52};
    struct rig *rig = rig_create(false);
    for (size_t look = 0; look < G_N_ELEMENTS(columns); look++) {
        for (int repeat = 0; repeat < 20; repeat++)
            sweep(rig, 0, 8 * columns[look], 500 * 4000, 4000);
        rig_drain(rig);
        cache_model_skim(rig->model, true);
        cache_model_skim(rig->model, false);
    }
    rig_end_window(rig);
    CU_ASSERT(RIG_SUM(rig, strides, row->level == 2 && row->stride == 8, row->steps) > 0);
    ASSERT_NEAR(RIG_SUM(rig, strides, row->level == 2 && row->stride != 8, row->steps), 0, 0);
    rig_destroy(rig);
}

CU_TestInfo unit_tests[] = {
    {"a short run equals a plain simulator", test_short_run_equals_plain_simulator},
    {"chosen accesses are those to sampled lines", test_chosen_accesses_are_those_to_sampled_lines},
    {"random accesses follow the formula", test_random_accesses_follow_the_formula},
    {"sweeps over a large array match a hand count", test_sweeps_over_a_large_array},
    {"first touches of a window are unknown", test_first_touches_of_a_window_are_unknown},
    {"a window counts by its weight", test_a_window_counts_by_its_weight},
    {"skimming feeds only the large caches", test_skimming_feeds_only_the_large_caches},
    {"long mixtures follow a plain simulator", test_long_mixtures_follow_a_plain_simulator},
    {"every sample sees a column overflow the cache", test_every_sample_sees_a_column_overflow_the_cache},
    {"a column walk shows strides, conflicts and TLB misses", test_column_walk},
    {"the step to the next column is found between looks", test_column_step_between_looks},
    {"masks, prefetches and streaming stores", test_masks_prefetches_and_streaming_stores},
    {"library accesses go to their caller and object", test_callers_and_objects},
    {"hot code finds room after much cold code", test_hot_code_finds_room_after_much_cold_code},
    {"pointer chasing is told from indexing", test_pointer_chasing_against_indexing},
    {"producers, consumers and false sharing", test_sharing},
    CU_TEST_INFO_NULL,
};
