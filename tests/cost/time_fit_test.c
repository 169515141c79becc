/* Modelled terms beside a measured time: the verdict, and what a fix saves. */
#include "analysis/model/cost/verdict.h"
#include "tests/lib/unit.h"

#include <math.h>

#define SECOND 1e9
#define SAMPLING_ERROR 0.03
#define ROUNDING 1e-9
#define TERMS(...) (&(struct terms){{__VA_ARGS__}})

/* With prices as good as measured ones. */
static struct time_fit *fit_to(const struct terms *terms, double measured_ns)
{
    struct prices prices = prices_typical();
    for (enum price price = 0; price < PRICE_COUNT; price++)
        prices.doubt[price] = 1.15;
    return time_fit_create(terms, &prices, measured_ns, SAMPLING_ERROR);
}

static struct verdict verdict_on(const struct terms *terms, double measured_ns)
{
    struct time_fit *fit = fit_to(terms, measured_ns);
    struct verdict verdict = verdict_from_fit(fit);
    time_fit_destroy(fit);
    return verdict;
}

static struct saving saving_of(const struct terms *before, const struct terms *after, double measured_ns)
{
    struct time_fit *fit = fit_to(before, measured_ns);
    struct saving saving = time_fit_saving(fit, after, false);
    time_fit_destroy(fit);
    return saving;
}

static void a_term_that_matches_the_time_explains_it(void)
{
    static const struct {
        enum term term;
        const char *bound;
    } cases[] = {{TERM_THROUGHPUT, "throughput"},
                 {TERM_DIVIDES, "divides"},
                 {TERM_CHAIN, "dependency-chain"},
                 {TERM_STREAMS + FROM_L2, "l2-bandwidth"},
                 {TERM_STREAMS + FROM_L3, "l3-bandwidth"},
                 {TERM_STREAMS + FROM_MEMORY, "memory-bandwidth"},
                 {TERM_MISSES + FROM_MEMORY, "miss-latency"},
                 {TERM_CHASES, "miss-latency"},
                 {TERM_TLB, "tlb-misses"},
                 {TERM_CONFLICTS, "cache-conflicts"},
                 {TERM_SHARING, "sharing"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct terms terms = {{[TERM_THROUGHPUT] = SECOND / 20}};
        terms.ns[cases[i].term] = SECOND;
        struct verdict verdict = verdict_on(&terms, SECOND);
        CU_ASSERT_STRING_EQUAL(limit_name(verdict.bound), cases[i].bound);
        CU_ASSERT(verdict.explained > 0.75 && verdict.explained < 1 + ROUNDING);
    }
}

static void a_fifth_of_the_time_is_no_cause(void)
{
    static const enum term well_known[] = {TERM_THROUGHPUT, TERM_DIVIDES, TERM_CHAIN,
                                           TERM_STREAMS + FROM_MEMORY};
    for (size_t i = 0; i < G_N_ELEMENTS(well_known); i++) {
        struct terms terms = {0};
        terms.ns[well_known[i]] = SECOND / 5;
        struct verdict verdict = verdict_on(&terms, SECOND);
        CU_ASSERT_EQUAL(verdict.bound, LIMIT_UNKNOWN);
        CU_ASSERT(verdict.explained > 0.15 && verdict.explained < 0.4);
    }
    struct verdict verdict = verdict_on(TERMS(0), SECOND);
    CU_ASSERT(verdict.bound == LIMIT_UNKNOWN && verdict.explained == 0);
}

static void branches_explain_nothing_as_nothing_measures_them(void)
{
    struct verdict verdict =
        verdict_on(TERMS([TERM_THROUGHPUT] = SECOND / 5, [TERM_BRANCHES] = SECOND), SECOND);
    CU_ASSERT_EQUAL(verdict.bound, LIMIT_UNKNOWN);
    CU_ASSERT(verdict.branch_share > 0.3);
}

static void subnormals_are_blamed_only_for_time_that_is_left_over(void)
{
    CU_ASSERT_EQUAL(
        verdict_on(TERMS([TERM_THROUGHPUT] = SECOND / 20, [TERM_SUBNORMALS] = SECOND), SECOND).bound,
        LIMIT_SUBNORMALS);
    CU_ASSERT_EQUAL(verdict_on(TERMS([TERM_THROUGHPUT] = SECOND, [TERM_SUBNORMALS] = SECOND), SECOND).bound,
                    LIMIT_THROUGHPUT);
}

static void a_saving_is_near_the_hand_count_and_its_range_holds_that(void)
{
    static const double lefts[] = {0.1, 0.25, 0.5, 0.8, 1.5};
    for (size_t i = 0; i < G_N_ELEMENTS(lefts); i++) {
        struct saving saving =
            saving_of(TERMS([TERM_CHAIN] = SECOND), TERMS([TERM_CHAIN] = lefts[i] * SECOND), SECOND);
        CU_ASSERT_DOUBLE_EQUAL(saving.likely, 1 - lefts[i], 0.08);
        CU_ASSERT(saving.low < 1 - lefts[i] && 1 - lefts[i] < saving.high);
    }
}

static void a_fix_saves_nothing_that_another_limit_hides_or_takes_back(void)
{
    const struct terms *both = TERMS([TERM_CHAIN] = SECOND, [TERM_THROUGHPUT] = SECOND / 4);
    struct saving same = saving_of(both, both, SECOND);
    CU_ASSERT(fabs(same.low) < ROUNDING && fabs(same.high) < ROUNDING);
    CU_ASSERT(saving_of(both, TERMS([TERM_CHAIN] = SECOND), SECOND).high < 0.05);
    CU_ASSERT(
        saving_of(TERMS([TERM_STREAMS + FROM_L2] = SECOND), TERMS([TERM_CHAIN] = 2 * SECOND), SECOND).high <
        0);
}

static void time_without_a_cause_mostly_stays_unless_the_fix_is_thorough(void)
{
    struct time_fit *fit = fit_to(TERMS([TERM_THROUGHPUT] = SECOND / 10), SECOND);
    const struct terms *after = TERMS([TERM_THROUGHPUT] = SECOND / 100);
    CU_ASSERT(time_fit_saving(fit, after, false).likely < 0.45);
    CU_ASSERT_DOUBLE_EQUAL(time_fit_saving(fit, after, true).likely, 0.9, 0.05);
    time_fit_destroy(fit);
}

static void without_a_time_the_model_stands_alone(void)
{
    CU_ASSERT_DOUBLE_EQUAL(
        saving_of(TERMS([TERM_CHAIN] = SECOND), TERMS([TERM_CHAIN] = SECOND / 4), NAN).likely, 0.75, 0.05);
}

static void check_shares(const struct terms *terms, double measured_ns)
{
    struct time_fit *fit = fit_to(terms, measured_ns);
    struct terms shares = time_fit_shares(fit);
    double sum = 0;
    for (int term = 0; term < TERM_COUNT; term++) {
        CU_ASSERT(shares.ns[term] >= 0 && (terms->ns[term] > 0 || shares.ns[term] == 0));
        sum += shares.ns[term];
    }
    CU_ASSERT(sum < 1 + ROUNDING);
    time_fit_destroy(fit);
}

static void any_terms_give_shares_of_one_whole_and_savings_in_order(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 100; round++) {
        struct terms before, some, more, longer;
        for (int term = 0; term < TERM_COUNT; term++) {
            before.ns[term] = term && g_rand_int_range(random, 0, 4) ? 0 : g_rand_double(random) * SECOND;
            some.ns[term] = before.ns[term] * g_rand_double(random);
            more.ns[term] = some.ns[term] / 2;
            longer.ns[term] = 1000 * before.ns[term];
        }
        double measured_ns = exp(g_rand_double_range(random, -3, 3)) * SECOND;
        check_shares(&before, measured_ns);
        struct saving saving = saving_of(&before, &some, measured_ns);
        CU_ASSERT(saving.low <= saving.likely && saving.likely <= saving.high && saving.high <= 1);
        CU_ASSERT(saving.likely > 0);
        CU_ASSERT(saving_of(&before, &more, measured_ns).likely > saving.likely);
        CU_ASSERT(saving_of(&before, &some, measured_ns).likely == saving.likely);
        /* The length of the run does not matter, but its ratio to the model does. */
        double explained = verdict_on(&before, measured_ns).explained;
        CU_ASSERT_DOUBLE_EQUAL(verdict_on(&longer, 1000 * measured_ns).explained, explained, 1e-6);
        CU_ASSERT(verdict_on(&before, 100 * terms_total_ns(&before, NULL)).explained < 0.2);
    }
}

CU_TestInfo unit_tests[] = {
    {"a term that matches the time explains it", a_term_that_matches_the_time_explains_it},
    {"a fifth of the time is no cause", a_fifth_of_the_time_is_no_cause},
    {"branches explain nothing as nothing measures them", branches_explain_nothing_as_nothing_measures_them},
    {"subnormals are blamed only for time that is left over",
     subnormals_are_blamed_only_for_time_that_is_left_over},
    {"a saving is near the hand count and its range holds that",
     a_saving_is_near_the_hand_count_and_its_range_holds_that},
    {"a fix saves nothing that another limit hides or takes back",
     a_fix_saves_nothing_that_another_limit_hides_or_takes_back},
    {"time without a cause mostly stays unless the fix is thorough",
     time_without_a_cause_mostly_stays_unless_the_fix_is_thorough},
    {"without a time the model stands alone", without_a_time_the_model_stands_alone},
    {"any terms give shares of one whole and savings in order",
     any_terms_give_shares_of_one_whole_and_savings_in_order},
    CU_TEST_INFO_NULL};
