/* Lines and misses at round prices, and how the times of the limits combine. */
#include "analysis/model/cost/demands.h"
#include "tests/lib/unit.h"

#include <math.h>

#define EXACTLY 1e-6

static const struct prices prices = {.ns = {[PRICE_INSTRUCTION] = 0.1,  [PRICE_LOAD] = 0.2,
                                            [PRICE_STORE] = 0.4,        [PRICE_ARITHMETIC] = 0.25,
                                            [PRICE_CYCLE] = 0.5,        [PRICE_DIVIDE] = 2,
                                            [PRICE_VECTOR_DIVIDE] = 1,  [PRICE_ROOT] = 3,
                                            [PRICE_L2_STREAM] = 1,      [PRICE_L3_STREAM] = 2,
                                            [PRICE_MEMORY_STREAM] = 5,  [PRICE_L2_WRITEBACK] = 0.25,
                                            [PRICE_L3_WRITEBACK] = 0.5, [PRICE_MEMORY_WRITEBACK] = 3,
                                            [PRICE_L2_MISS] = 1.5,      [PRICE_L3_MISS] = 4,
                                            [PRICE_MEMORY_MISS] = 10,   [PRICE_L2_LATENCY] = 6,
                                            [PRICE_L3_LATENCY] = 20,    [PRICE_MEMORY_LATENCY] = 100}};

static struct terms terms_of(const struct demands *demands, size_t level_count)
{
    struct cost_levels levels = {.count = level_count};
    for (size_t i = 0; i < level_count; i++)
        levels.targets[i].line_bytes = LINE_BYTES;
    return demands_terms(demands, &levels, &prices);
}

/* Every other term must be 0. */
static bool are_terms(struct terms found, struct terms expected)
{
    for (int term = 0; term < TERM_COUNT; term++)
        if (!(fabs(found.ns[term] - expected.ns[term]) < EXACTLY))
            return false;
    return true;
}
#define TERMS(...) ((struct terms){{__VA_ARGS__}})

static void a_line_is_paid_for_once_at_the_level_that_had_it(void)
{
    struct demands demands = {.lines = {{.fetches = 1000}, {.fetches = 300}, {.fetches = 100}}};
    CU_ASSERT(are_terms(terms_of(&demands, 3),
                        TERMS([TERM_STREAMS + FROM_L2] = 700 * 1, [TERM_STREAMS + FROM_L3] = 200 * 2,
                              [TERM_STREAMS + FROM_MEMORY] = 100 * 5)));
    CU_ASSERT(are_terms(terms_of(&demands, 2),
                        TERMS([TERM_STREAMS + FROM_L2] = 700 * 1, [TERM_STREAMS + FROM_MEMORY] = 300 * 5)));
    CU_ASSERT(are_terms(terms_of(&demands, 1), TERMS([TERM_STREAMS + FROM_MEMORY] = 1000 * 5)));
}

static void a_changed_line_costs_its_way_back_too(void)
{
    struct demands demands = {.lines = {{100, 50}, {100, 50}, {100, 50}}};
    CU_ASSERT(are_terms(terms_of(&demands, 3), TERMS([TERM_STREAMS + FROM_MEMORY] = 100 * 5 + 50 * 3)));
}

static struct terms misses_to_memory(enum miss_kind kind, double instructions)
{
    struct demands demands = {.instructions = instructions};
    for (int level = 0; level < 3; level++)
        demands.lines[level].fetches = demands.lines[level].misses[kind] = 100;
    return terms_of(&demands, 3);
}

static void misses_cost_more_the_less_they_overlap(void)
{
    CU_ASSERT(are_terms(misses_to_memory(MISS_CHASED, 500), TERMS([TERM_CHASES] = 100 * 100)));
    CU_ASSERT(are_terms(misses_to_memory(MISS_STRIDED, 500), TERMS([TERM_MISSES + FROM_MEMORY] = 100 * 10)));
    CU_ASSERT(
        are_terms(misses_to_memory(MISS_SCATTERED, 500), TERMS([TERM_MISSES + FROM_MEMORY] = 100 * 10)));
    /* No core looks ten thousand instructions ahead. */
    double apart_ns = misses_to_memory(MISS_SCATTERED, 1e6).ns[TERM_MISSES + FROM_MEMORY];
    CU_ASSERT(apart_ns > 100 * 50 && apart_ns <= 100 * 100);
}

static void counts_that_cannot_be_give_no_negative_or_unknown_time(void)
{
    struct demands demands = {.core = {NAN, INFINITY, -5, 0},
                              .lines = {{.fetches = 10, .misses = {50}}, {.fetches = 300}, {.fetches = NAN}}};
    struct terms terms = terms_of(&demands, 3);
    for (int term = 0; term < TERM_COUNT; term++)
        CU_ASSERT(isfinite(terms.ns[term]) && terms.ns[term] >= 0);
}

static void demands_add_up_member_by_member(void)
{
    struct demands sum = {.core.throughput_ns = 1, .subnormal_ns = 2};
    demands_add(
        &sum,
        &(struct demands){.core.throughput_ns = 10, .lines[2].misses[MISS_CHASED] = 4, .subnormal_ns = 6},
        0.5);
    CU_ASSERT(sum.core.throughput_ns == 6 && sum.lines[2].misses[MISS_CHASED] == 2 && sum.subnormal_ns == 5);
}

static void the_busiest_unit_sets_the_throughput(void)
{
    double stores_ns =
        core_work_times(&(struct core_work){.instructions = 1100, .stores = 1000, .trips = 50}, &prices)
            .throughput_ns;
    CU_ASSERT(stores_ns >= 1000 * 0.4 && stores_ns < 1.1 * 1000 * 0.4);
    CU_ASSERT_DOUBLE_EQUAL(core_work_times(&(struct core_work){.instructions = 1000}, &prices).throughput_ns,
                           100, EXACTLY);
    CU_ASSERT_DOUBLE_EQUAL(core_divide_ns(&prices, OPERATION_DIVIDE, 1, 8), 2, EXACTLY);
    CU_ASSERT_DOUBLE_EQUAL(core_divide_ns(&prices, OPERATION_DIVIDE, 8, 8), 8 * 1, EXACTLY);
    CU_ASSERT_DOUBLE_EQUAL(core_divide_ns(&prices, OPERATION_ROOT, 1, 8), 3, EXACTLY);
    CU_ASSERT_DOUBLE_EQUAL(core_divide_ns(&prices, OPERATION_MULTIPLY, 1, 8), 0, EXACTLY);
}

static void one_term_is_the_total_and_a_chase_overlaps_with_nothing(void)
{
    struct terms parts;
    for (int term = 0; term < TERM_COUNT; term++) {
        struct terms terms = {0};
        terms.ns[term] = 70;
        CU_ASSERT_DOUBLE_EQUAL(terms_total_ns(&terms, &parts), 70, EXACTLY);
        CU_ASSERT(are_terms(parts, terms));
    }
    CU_ASSERT_DOUBLE_EQUAL(terms_total_ns(&TERMS([TERM_THROUGHPUT] = 70, [TERM_CHASES] = 30), NULL), 100,
                           EXACTLY);
    CU_ASSERT(terms_total_ns(&TERMS([TERM_THROUGHPUT] = 70, [TERM_CHAIN] = 70), NULL) < 100);
    CU_ASSERT(terms_total_ns(&TERMS(0), &parts) == 0 && are_terms(parts, TERMS(0)));
}

static void the_total_lies_between_full_overlap_and_none(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        struct terms terms, parts;
        double most_ns = 0, sum_ns = 0, parts_ns = 0;
        for (int term = 0; term < TERM_COUNT; term++) {
            sum_ns += terms.ns[term] =
                g_rand_int_range(random, 0, 3) ? 0 : g_rand_double_range(random, 0, 100);
            most_ns = fmax(most_ns, terms.ns[term]);
        }
        double total_ns = terms_total_ns(&terms, &parts);
        CU_ASSERT(total_ns > most_ns - EXACTLY && total_ns < sum_ns + EXACTLY);
        for (int term = 0; term < TERM_COUNT; term++) {
            CU_ASSERT(parts.ns[term] >= 0 && parts.ns[term] < terms.ns[term] + EXACTLY);
            parts_ns += parts.ns[term];
        }
        CU_ASSERT_DOUBLE_EQUAL(parts_ns, total_ns, EXACTLY);
        terms.ns[g_rand_int_range(random, 0, TERM_COUNT)] += 10;
        CU_ASSERT(terms_total_ns(&terms, NULL) > total_ns);
    }
}

CU_TestInfo unit_tests[] = {
    {"a line is paid for once at the level that had it", a_line_is_paid_for_once_at_the_level_that_had_it},
    {"a changed line costs its way back too", a_changed_line_costs_its_way_back_too},
    {"misses cost more the less they overlap", misses_cost_more_the_less_they_overlap},
    {"counts that cannot be give no negative or unknown time",
     counts_that_cannot_be_give_no_negative_or_unknown_time},
    {"demands add up member by member", demands_add_up_member_by_member},
    {"the busiest unit sets the throughput", the_busiest_unit_sets_the_throughput},
    {"one term is the total and a chase overlaps with nothing",
     one_term_is_the_total_and_a_chase_overlaps_with_nothing},
    {"the total lies between full overlap and none", the_total_lies_between_full_overlap_and_none},
    CU_TEST_INFO_NULL};
