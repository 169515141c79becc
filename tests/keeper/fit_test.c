/* A rank of many threads, fitted into ever smaller files. */
#include "profile/file/fit.h"
#include "tests/lib/unit.h"

#include <math.h>
#include <string.h>

#define THREADS 16
#define CODES 3000
#define LOOP_CODES 300 /* a "loop" is this many addresses in a row */
#define HOT_CODE 1234

static uint64_t draw(uint64_t thread, uint64_t code, unsigned bits)
{
    return 1 + id_mix(id_mix(thread, code), bits) % (UINT64_C(1) << bits);
}

static void add_code(struct run *run, uint64_t thread, uint64_t code)
{
    uint64_t accesses = code == HOT_CODE ? UINT64_C(1) << 44 : draw(thread, code, 8 + code % 24);
    uint64_t path = path_id(0, thread * CODES + code);
    ADD_ROW(run, instructions, .thread = thread, .code = code, .accesses = accesses);
    ADD_ROW(run, fetches, .thread = thread, .code = code, .tier = 1, .fetches = {accesses / 8});
    ADD_ROW(run, paths, .path = path, .code = thread * CODES + code);
    ADD_ROW(run, samples, .thread = thread, .code = code, .path = path, .activity = code % 7 == 0,
            .time_ns = draw(thread, code, 20 + code / LOOP_CODES % 3));
    if (code % 10 == 0)
        ADD_ROW(run, waits, .thread = thread, .code = code, .path = path,
                .blocked_ns = draw(thread, code, code % 30 + 1));
}

static struct profile *make_rank(void)
{
    struct profile *profile = profile_create();
    struct run *run = profile_run(profile, "1", "");
    ADD_ROW(run, ranks, .size = 1);
    for (uint64_t thread = 0; thread < THREADS; thread++) {
        ADD_ROW(run, threads, .thread = thread, .role = thread ? ROLE_OPENMP : ROLE_MAIN);
        for (uint64_t code = 1; code < CODES; code++)
            add_code(run, thread, code);
    }
    return profile;
}

struct figures {
    struct {
        uint64_t accesses, fetches, hot_accesses, main_rows, thread_ns[THREADS][2], blocked_ns[THREADS];
    } exact;
    double loop_ns[CODES / LOOP_CODES];
};

static struct figures figures_of(const struct run *run)
{
    struct figures figures = {0};
    FOR_EACH_ROW (run, instructions, row) {
        figures.exact.accesses += row->accesses;
        figures.exact.hot_accesses += row->code == HOT_CODE ? row->accesses : 0;
    }
    FOR_EACH_ROW (run, fetches, row)
        figures.exact.fetches += row->tier == 1 ? row->fetches[0] : 0;
    FOR_EACH_ROW (run, waits, row)
        figures.exact.blocked_ns[row->thread] += row->blocked_ns;
    FOR_EACH_ROW (run, samples, row) {
        figures.exact.thread_ns[row->thread][row->activity] += row->time_ns;
        figures.exact.main_rows += row->thread == 0;
        figures.loop_ns[row->code / LOOP_CODES] += (double)row->time_ns;
        if (!FIND_ROW(run, paths, .path = row->path))
            CU_FAIL("a sample lost its path");
    }
    return figures;
}

static void check_fit(size_t max_bytes, bool fits, bool sums_threads, bool has_notes)
{
    struct profile *profile = make_rank();
    struct run *run = profile->runs->pdata[0];
    struct figures before = figures_of(run);
    g_autoptr(GBytes) image = fit_profile_image(profile, max_bytes, NULL);
    struct figures after = figures_of(run);
    CU_ASSERT_EQUAL(g_bytes_get_size(image) < max_bytes, fits);
    CU_ASSERT(run_check(run, NULL));
    CU_ASSERT_EQUAL(ROWS(run, ranks)->threads_summed, sums_threads);
    CU_ASSERT_EQUAL(ROWS(run, instructions)->thread, sums_threads ? ALL_THREADS : 0);
    CU_ASSERT_EQUAL(ROW_COUNT(run, notes) > 0, has_notes);
    CU_ASSERT_EQUAL(memcmp(&before.exact, &after.exact, sizeof before.exact), 0);
    /* Only a file that gives up rows moves time between loops, and most if it gives up all that it can. */
    double tolerance = !has_notes ? 0 : fits ? 0.02 : 0.1;
    for (size_t i = 0; i < G_N_ELEMENTS(before.loop_ns); i++)
        CU_ASSERT(fabs(after.loop_ns[i] / before.loop_ns[i] - 1) <= tolerance);
    profile_destroy(profile);
}

static void a_small_file_keeps_all(void)
{
    check_fit(RANK_FILE_BYTES, true, false, false);
}

static void summing_threads_comes_first(void)
{
    check_fit(1150000, true, true, false);
}

static void light_rows_give_way_next(void)
{
    check_fit(400000, true, true, true);
}

static void what_cannot_fit_is_still_written(void)
{
    check_fit(1000, false, true, true);
}

CU_TestInfo unit_tests[] = {{"a small file keeps all", a_small_file_keeps_all},
                            {"summing threads comes first", summing_threads_comes_first},
                            {"light rows give way next", light_rows_give_way_next},
                            {"what cannot fit is still written", what_cannot_fit_is_still_written},
                            CU_TEST_INFO_NULL};
