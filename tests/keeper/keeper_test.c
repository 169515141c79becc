#include "keeper/events/formula.h"
#include "keeper/rank/chunk_walk.h"
#include "profile/checkpoints.h"
#include "tests/lib/unit.h"

#include <glib.h>

#define SECOND_NS 1000000000ULL

static void formulas_give_weights(void)
{
    static const struct {
        const char *derived, *postfix;
        unsigned terms;
        double weights[MAX_TERMS];
    } cases[] = {
        {"NOT_DERIVED", "", 1, {1}},
        {"DERIVED_ADD", "", 3, {1, 1, 1}},
        {"DERIVED_SUB", "", 3, {1, -1, -1}},
        {"DERIVED_POSTFIX", "N0|N1|2|*|+|N2|4|*|+|N3|8|*|+|", 4, {1, 2, 4, 8}},
        {"DERIVED_POSTFIX", "3|N0|N1|-|*|2|/|", 2, {1.5, -1.5}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        double weights[MAX_TERMS];
        CU_ASSERT_FATAL(formula_weights(cases[i].derived, cases[i].postfix, cases[i].terms, weights));
        for (unsigned term = 0; term < MAX_TERMS; term++)
            CU_ASSERT_EQUAL(weights[term], cases[i].weights[term]);
    }
}

static void formulas_that_do_not_add_up_are_refused(void)
{
    static const char *const formulas[] = {"N0|N1|/|", "N0|N1|*|", "N0|1|+|", "N0|0|/|", "N2|",
                                           "N0|+|",    "N0|N1|",   "7|",      "N0|#|*|", ""};
    double weights[MAX_TERMS];
    for (size_t i = 0; i < G_N_ELEMENTS(formulas); i++)
        CU_ASSERT_FALSE(formula_weights("DERIVED_POSTFIX", formulas[i], 2, weights));
    CU_ASSERT_FALSE(formula_weights("DERIVED_PS", "", 2, weights));
}

static void checkpoints_double_up_to_the_limit_and_drift_apart(void)
{
    static const unsigned nominal_s[] = {1, 10, 20, 40, 80, 160, 320, 640, 900, 900};
    for (unsigned number = 0; number < G_N_ELEMENTS(nominal_s); number++) {
        uint64_t least_ns = UINT64_MAX, most_ns = 0, nominal_ns = nominal_s[number] * SECOND_NS;
        for (int rank = 0; rank < 1000; rank++) {
            least_ns = MIN(least_ns, checkpoints_spacing_ns(number, 900 * SECOND_NS, rank));
            most_ns = MAX(most_ns, checkpoints_spacing_ns(number, 900 * SECOND_NS, rank));
        }
        CU_ASSERT(most_ns <= nominal_ns && least_ns >= nominal_ns / 4 * 3);
        CU_ASSERT(most_ns - least_ns > nominal_ns / 5);
    }
    CU_ASSERT(checkpoints_spacing_ns(100000, UINT64_MAX, 0) > 900 * SECOND_NS);
    CU_ASSERT(checkpoints_spacing_ns(3, 0, 0) > 0);
}

static void a_walk_stays_inside_a_damaged_segment(void)
{
    const size_t chunk_bytes = 256, chunks = 16, bytes = sizeof(struct segment) + chunks * chunk_bytes;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        struct segment *segment = aligned_alloc(_Alignof(struct segment), bytes);
        memset(segment, 0, bytes);
        for (size_t i = 0; i < chunks; i++)
            *(struct chunk *)(segment->chunks + i * chunk_bytes) =
                (struct chunk){chunk_bytes, TABLE_samples, 0, 2};
        for (int hits = round % 8; hits > 0; hits--)
            segment->chunks[g_rand_int(random) % chunks * chunk_bytes +
                            g_rand_int(random) % sizeof(struct chunk)] = (char)g_rand_int(random);

        size_t seen = 0;
        for (struct chunk_walk walk = {.segment = segment, .segment_bytes = bytes}; chunk_walk_next(&walk);
             seen++) {
            size_t row_bytes = walk.table == CHUNK_TEXT ? 1 : table_schemas[walk.table].row_cells * 8;
            CU_ASSERT((char *)walk.chunk->cells + walk.rows * row_bytes <= (char *)segment + bytes);
        }
        CU_ASSERT(round % 8 || seen == chunks);
        free(segment);
    }
}

CU_TestInfo unit_tests[] = {
    {"formulas give weights", formulas_give_weights},
    {"formulas that do not add up are refused", formulas_that_do_not_add_up_are_refused},
    {"checkpoints double up to the limit and drift apart",
     checkpoints_double_up_to_the_limit_and_drift_apart},
    {"a walk stays inside a damaged segment", a_walk_stays_inside_a_damaged_segment},
    CU_TEST_INFO_NULL};
