/* The efficiency model on made-up runs whose answers follow from POP's formulas. */
#include "analysis/model/parallel/efficiency.h"
#include "profile/profile.h"
#include "tests/lib/unit.h"

#include <math.h>

#define S UINT64_C(1000000000)
/* The figures are exact, but for the rounding of doubles. */
#define ASSERT_NEAR(value, expected) CU_ASSERT_DOUBLE_EQUAL(value, expected, 1e-9)

static struct run *run;
static struct report *report;

static void add_rank(uint64_t rank, uint64_t size, const char *program)
{
    if (!run)
        run = run_create("run", "");
    ADD_ROW(run, ranks, .rank = rank, .size = size, .uses_mpi = 1, .program = run_add_text(run, program),
            .recorded_ns = 100 * S, .ending = ENDING_EXIT);
}

static void add_thread(uint64_t rank, uint64_t thread, enum thread_role role, uint64_t work_ns,
                       uint64_t mpi_ns)
{
    ADD_ROW(run, threads, .rank = rank, .thread = thread, .role = role, .cpu_ns = work_ns + mpi_ns,
            .activity_ns = {[ACTIVITY_WORK] = work_ns, [ACTIVITY_MPI] = mpi_ns});
}

static const struct efficiency_model *evaluate(void)
{
    report = report_create();
    report->run = run;
    return report_efficiency(report);
}

static void discard(void)
{
    report_destroy(report);
    run_destroy(run);
    run = NULL;
}

/* T = 10. Rank 0 is outside MPI for 8, 2 of them serial, and rank 1 for 4. Rank 0's worker waits for 1 more.
 */
static void hybrid_tree(void)
{
    for (uint64_t rank = 0; rank < 2; rank++) {
        add_rank(rank, 2, "app");
        add_thread(rank, 0, ROLE_MAIN, rank ? 4 * S : 8 * S, rank ? 6 * S : 2 * S);
        add_thread(rank, 1, ROLE_MPI_HELPER, 10 * S, 0);
        add_thread(rank, 2, ROLE_OPENMP, rank ? 4 * S : 5 * S, 0);
        ADD_ROW(run, openmp_regions, .rank = rank, .region = 1, .work_ns = rank ? 4 * S : 6 * S);
    }
    const struct efficiency *whole = &evaluate()->whole;
    CU_ASSERT_EQUAL(whole->threads, 4);
    ASSERT_NEAR(whole->parallel, 21.0 / 40);
    ASSERT_NEAR(whole->load_balance, 6.0 / 8);
    ASSERT_NEAR(whole->communication, 8.0 / 10);
    ASSERT_NEAR(whole->openmp, 21.0 / 24);
    ASSERT_NEAR(whole->serial_share, 2.0 / 40);
    ASSERT_NEAR(whole->openmp_wait_share, 1.0 / 40);
    discard();
}

/* Work before MPI_Init and after MPI_Finalize is left out, and a rank that finalises early has waited. */
static void span_between_marks(void)
{
    for (uint64_t rank = 0; rank < 2; rank++) {
        add_rank(rank, 2, "app");
        add_thread(rank, 0, ROLE_MAIN, 50 * S, 0);
        ADD_ROW(run, mpi_marks, rank, MARK_INITIALIZED, 1, .activity_ns = {7 * S});
        ADD_ROW(run, mpi_marks, rank, MARK_FINALIZING, 1, .activity_ns = {rank ? 9 * S : 15 * S});
    }
    const struct efficiency *whole = &evaluate()->whole;
    ASSERT_NEAR(whole->span_s, 8);
    ASSERT_NEAR(whole->load_balance, 5.0 / 8);
    ASSERT_NEAR(whole->communication, 1);
    discard();
}

static void waiting_for_a_traced_rank_is_no_loss(void)
{
    for (uint64_t rank = 0; rank < 2; rank++) {
        add_rank(rank, 2, "app");
        add_thread(rank, 0, ROLE_MAIN, 10 * S, rank ? 3 * S : 0);
    }
    ADD_ROW(run, threads, .rank = 0, .thread = 0, .traced_ns = 3 * S);
    ASSERT_NEAR(evaluate()->whole.parallel, 1);
    discard();
}

static void no_time_is_unavailable(void)
{
    add_rank(0, 1, "app");
    add_thread(0, 0, ROLE_MAIN, 0, 0);
    const struct efficiency *whole = &evaluate()->whole;
    CU_ASSERT_EQUAL(whole->basis, BASIS_UNAVAILABLE);
    CU_ASSERT(isnan(whole->parallel));
    discard();
}

static void check_ratios(const struct efficiency *e)
{
    const double ratios[] = {e->parallel, e->load_balance, e->communication,     e->amdahl,
                             e->regions,  e->mpi_share,    e->openmp_wait_share, e->serial_share};
    for (size_t i = 0; i < G_N_ELEMENTS(ratios); i++)
        CU_ASSERT(ratios[i] > -1e-9 && ratios[i] < 1 + 1e-9);
    ASSERT_NEAR(e->load_balance * e->communication * e->amdahl * e->regions, e->parallel);
    ASSERT_NEAR(e->parallel + e->mpi_share + e->openmp_wait_share + e->serial_share, 1);
}

/* Any thread may be in MPI, and ranks differ in their threads. */
static void any_run_gives_ratios_that_multiply(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int trial = 0; trial < 300; trial++) {
        int size = g_rand_int_range(random, 2, 9);
        for (int rank = 0; rank < size; rank++) {
            add_rank(rank, size, rank % 2 ? "ocean" : "air");
            for (int thread = g_rand_int_range(random, 0, 4); thread >= 0; thread--)
                add_thread(rank, thread, thread ? ROLE_OPENMP : ROLE_MAIN,
                           g_rand_int_range(random, 1, 50) * S, g_rand_int_range(random, 0, 50) * S);
        }
        const struct efficiency_model *model = evaluate();
        CU_ASSERT_EQUAL_FATAL(model->programs->len, 2);
        check_ratios(&model->whole);
        check_ratios(&g_array_index(model->programs, struct efficiency, 1));
        discard();
    }
}

CU_TestInfo unit_tests[] = {{"the hybrid tree", hybrid_tree},
                            {"the span lies between the marks", span_between_marks},
                            {"waiting for a traced rank is no loss", waiting_for_a_traced_rank_is_no_loss},
                            {"no time is unavailable", no_time_is_unavailable},
                            {"any run gives ratios that multiply", any_run_gives_ratios_that_multiply},
                            CU_TEST_INFO_NULL};
