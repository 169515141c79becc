/* A full set of rows must keep every sum, and each function's time on average. */
#include "libcollect/protocol/interval_rows.h"
#include "profile/tables/ids.h"
#include "tests/lib/unit.h"

#define KEPT_ROWS 16
#define FUNCTIONS 200
#define TRIALS 400
#define SAMPLES 2000
#define SAMPLE_NS 4000000

struct outcome {
    double function_ns[FUNCTIONS + 1], true_ns[FUNCTIONS + 1];
    uint64_t mpi_ns, true_mpi_ns, blocked_ns, misplaced_blocked_ns;
};

/* Low numbers are far more frequent. Function 0 is the only one that blocks, and every third is in MPI. */
static void add_trial(struct outcome *outcome, uint64_t trial)
{
    struct timeline_times_row all[KEPT_ROWS] = {0}, *rows[KEPT_ROWS];
    for (size_t i = 0; i < KEPT_ROWS; i++)
        rows[i] = &all[i];
    for (uint64_t i = 0; i < SAMPLES; i++) {
        uint64_t lot = id_mix(trial, i), function = lot % (1 + (lot >> 32) % FUNCTIONS);
        struct timeline_times_row added = {.interval = 2 * trial + 1,
                                           .code = code_id(1 + function % 2, function),
                                           .activity = function % 3 == 2 ? ACTIVITY_MPI : ACTIVITY_WORK,
                                           .time_ns = function ? SAMPLE_NS : 0,
                                           .blocked_ns = !function};
        if (!interval_rows_put(rows, KEPT_ROWS, &added))
            interval_rows_squeeze(rows, KEPT_ROWS, &added);
        outcome->true_ns[function] += (double)added.time_ns;
        outcome->true_mpi_ns += added.activity == ACTIVITY_MPI ? added.time_ns : 0;
    }
    for (size_t i = 0; i < KEPT_ROWS; i++) {
        outcome->function_ns[code_offset(all[i].code)] += (double)all[i].time_ns;
        outcome->mpi_ns += all[i].activity == ACTIVITY_MPI ? all[i].time_ns : 0;
        *(code_offset(all[i].code) ? &outcome->misplaced_blocked_ns : &outcome->blocked_ns) +=
            all[i].blocked_ns;
    }
}

static void sums_hold_and_shares_are_fair(void)
{
    struct outcome outcome = {0};
    for (uint64_t trial = 0; trial < TRIALS; trial++)
        add_trial(&outcome, trial);
    CU_ASSERT_EQUAL(outcome.mpi_ns, outcome.true_mpi_ns);
    CU_ASSERT(outcome.blocked_ns > 0 && outcome.misplaced_blocked_ns == 0);
    double found_ns[2] = {0}, true_ns[2] = {0};
    for (size_t function = 0; function <= FUNCTIONS; function++) {
        found_ns[function > FUNCTIONS / 2] += outcome.function_ns[function];
        true_ns[function > FUNCTIONS / 2] += outcome.true_ns[function];
    }
    CU_ASSERT_EQUAL(found_ns[0] + found_ns[1], true_ns[0] + true_ns[1]);
    /* The rare half has 15 % of the time, and so about 900 of the rows: three standard errors. */
    CU_ASSERT_DOUBLE_EQUAL(found_ns[1] / true_ns[1], 1, 0.1);
}

CU_TestInfo unit_tests[] = {{"sums hold and shares are fair", sums_hold_and_shares_are_fair},
                            CU_TEST_INFO_NULL};
