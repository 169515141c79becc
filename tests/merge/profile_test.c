#include "combine/combine.h"
#include "profile/file/packed.h"
#include "profile/file/profile_file.h"
#include "profile/spread.h"
#include "tests/lib/random_run.h"
#include "tests/lib/unit.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct profile *profile_of(struct run *run)
{
    struct profile *profile = profile_create();
    g_ptr_array_add(profile->runs, run);
    return profile;
}

/* Destroys both. */
static void assert_same(struct profile *a, struct profile *b)
{
    profile_sort(a);
    profile_sort(b);
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        const struct row_store *ours = &((struct run *)a->runs->pdata[0])->tables[table],
                               *theirs = &((struct run *)b->runs->pdata[0])->tables[table];
        if (ours->rows != theirs->rows ||
            (ours->rows && memcmp(ours->cells, theirs->cells,
                                  ours->rows * table_schemas[table].row_cells * sizeof(uint64_t)) != 0)) {
            printf("# the tables %s differ\n", table_schemas[table].name);
            CU_FAIL("the same cells");
        }
    }
    g_autoptr(GString) left = profile_pack(a);
    g_autoptr(GString) right = profile_pack(b);
    CU_ASSERT(g_string_equal(left, right));
    profile_destroy(a);
    profile_destroy(b);
}

static void columns_add_by_their_rules(void)
{
    struct run *run = run_create("1", "");
    ADD_ROW(run, patterns, .code = 1, .jumps = 2, .first_offset = 9, .steps = {1, UINT64_MAX});
    ADD_ROW(run, patterns, .code = 1, .jumps = 3, .first_offset = 0, .steps = {4, 7});
    const struct patterns_row *row = ADD_ROW(run, patterns, .code = 1, .first_offset = 5);
    CU_ASSERT(row->jumps == 5 && row->first_offset == 5 && row->steps[0] == 5 && row->steps[1] == UINT64_MAX);
    ADD_ROW(run, objects, .object = 3, .bytes = 10, .module = 4);
    const struct objects_row *object = ADD_ROW(run, objects, .object = 3, .bytes = 6);
    CU_ASSERT(object->bytes == 10 && object->module == 4);
    CU_ASSERT_PTR_NULL(FIND_ROW(run, patterns, .code = 2));
    CU_ASSERT_STRING_EQUAL(run_text(run, run_add_text(run, "a\xff")), "a\xef\xbf\xbd");
    run_destroy(run);
}

static void files_hold_every_cell(void)
{
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    g_autofree char *path = g_build_filename(folder, "profile.h5", NULL);
    for (uint32_t seed = 0; seed < 4; seed++) {
        struct run *run = random_run(seed, 3, seed < 2 ? 2 : 900);
        struct profile *written = profile_of(run);
        run->named = seed % 2;
        CU_ASSERT(profile_write(written, path, NULL));
        struct profile *read = profile_read(path, NULL);
        CU_ASSERT_PTR_NOT_NULL_FATAL(read);
        assert_same(written, read);
        unlink(path);
    }
    rmdir(folder);
}

/* Adds up ranks in a random order and grouping. */
static struct run *merge_at_random(struct namer *namer, GRand *random, int ranks)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    for (int rank = 0; rank < ranks; rank++)
        g_ptr_array_add(parts, random_run(rank, rank, 12));
    while (parts->len > 1) {
        struct run *from = g_ptr_array_remove_index(parts, g_rand_int_range(random, 0, (int)parts->len));
        combine_add_run(namer, parts->pdata[g_rand_int_range(random, 0, (int)parts->len)], from);
        run_destroy(from);
    }
    naming_fill_run(namer, parts->pdata[0]);
    return parts->pdata[0];
}

static void merging_is_associative_and_order_free(void)
{
    struct namer *namer = namer_create(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int ranks = 2; ranks <= 5 * DETAILED_RANKS; ranks += 7) {
        struct run *run = merge_at_random(namer, random, ranks);
        CU_ASSERT_EQUAL(run->folded, ranks > DETAILED_RANKS);
        assert_same(profile_of(run), profile_of(merge_at_random(namer, random, ranks)));
    }
    namer_destroy(namer);
}

/* Without a binary, each address is a function of its own. */
static void check_spread(const struct run *merged, int ranks, uint64_t function)
{
    struct spread expected = {.min_ns = UINT64_MAX};
    for (int rank = 0; rank < ranks; rank++) {
        struct run *run = random_run(rank, rank, 12);
        uint64_t time_ns = 0, total_ns = 0;
        FOR_EACH_ROW (run, samples, sample) {
            time_ns += sample->code == function ? sample->time_ns : 0;
            total_ns += sample->time_ns;
        }
        run_destroy(run);
        CU_ASSERT_EQUAL(RANK_TOTAL(merged, rank, samples, time_ns), total_ns);
        expected.mean_ns += (double)time_ns / ranks;
        expected.min_rank = time_ns < expected.min_ns ? (uint64_t)rank : expected.min_rank;
        expected.max_rank = time_ns > expected.max_ns ? (uint64_t)rank : expected.max_rank;
        expected.min_ns = MIN(expected.min_ns, time_ns);
        expected.max_ns = MAX(expected.max_ns, time_ns);
    }
    struct run *computed = merged->folded ? NULL : spreads_compute(merged, merged);
    struct spread spread = run_spread(computed ? computed : merged,
                                      (struct spreads_key){.kind = SPREAD_FUNCTION, .code = function});
    run_destroy(computed);
    CU_ASSERT(spread.min_ns == expected.min_ns && spread.min_rank == expected.min_rank);
    CU_ASSERT(spread.max_ns == expected.max_ns && spread.max_rank == expected.max_rank);
    CU_ASSERT_DOUBLE_EQUAL(spread.mean_ns, expected.mean_ns, 1); /* rounding to a nanosecond */
}

static void spread_and_totals_survive_folding(void)
{
    struct namer *namer = namer_create(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int ranks = 2; ranks < 3 * DETAILED_RANKS; ranks += 13) {
        struct run *merged = merge_at_random(namer, random, ranks);
        for (uint32_t offset = 1; offset < 5; offset++)
            check_spread(merged, ranks, code_id(1, offset));
        run_destroy(merged);
    }
    namer_destroy(namer);
}

static void folding_pools_light_peers(void)
{
    struct run *run = run_create("1", "");
    ADD_ROW(run, ranks, .rank = 0);
    for (uint64_t peer = 1; peer <= FOLDED_PEERS + 3; peer++)
        ADD_ROW(run, mpi_traffic, .peer = peer, .bytes = peer);
    run_fold(run, run);
    CU_ASSERT_EQUAL_FATAL(ROW_COUNT(run, mpi_traffic), FOLDED_PEERS + 1);
    CU_ASSERT_EQUAL(FIND_ROW(run, mpi_traffic, .peer = 0)->bytes, 1 + 2 + 3);
    run_destroy(run);
}

static void thinning_pools_only_rare_plain_code(void)
{
    for (enum mode mode = MODE_SAMPLE; mode <= MODE_FULL; mode++) {
        struct run *run = run_create("1", "");
        ADD_ROW(run, ranks, .mode = mode);
        ADD_ROW(run, instructions, .code = 9000, .instructions = 10000000, .accesses = 10000000);
        ADD_ROW(run, instructions, .code = 8000, .instructions = 1);
        ADD_ROW(run, instructions, .code = 2, .instructions = 1, .flops = 1);
        ADD_ROW(run, instructions, .code = 3, .instructions = 1);
        ADD_ROW(run, touches, .code = 3);
        /* A thousand instructions may go: the 300 rows of 3, but not those of 4 as well. */
        for (uint64_t code = 100; code < 700; code++)
            ADD_ROW(run, instructions, .code = code, .traits = TRAIT_READ, .instructions = 3 + code % 2);
        run_thin(run);
        const struct instructions_row *rest = FIND_ROW(run, instructions, .code = 0);
        CU_ASSERT(mode == MODE_SAMPLE ? rest && rest->instructions == 900 && !rest->traits : !rest);
        CU_ASSERT_EQUAL(ROW_COUNT(run, instructions), mode == MODE_SAMPLE ? 305 : 604);
        run_destroy(run);
    }
}

/* What the code that follows a policy takes for granted. */
static void policies_suit_their_tables(void)
{
    for (const struct table_schema *table = table_schemas; table < table_schemas + TABLE_COUNT; table++) {
        const struct table_policy *policy = &table->policy;
        bool has_one_key = table->scope == PER_RUN && table->key_cells == 1;
        CU_ASSERT(!policy->folds || table->scope != PER_RUN);
        CU_ASSERT(policy->fit == FIT_DROP_UNUSED ? has_one_key && table->columns->type == TYPE_PATH
                                                 : policy->fit == FIT_NEVER || table->scope == PER_THREAD);
        CU_ASSERT(policy->fit != FIT_POOL_CODE || table->columns[PER_THREAD].type == TYPE_CODE);
        CU_ASSERT(!policy->is_from_binary || table->columns->type == TYPE_CODE);
        for (const struct column_schema *column = table->columns; column->name; column++) {
            CU_ASSERT(column->policy.fate == KEY_GOES || column->rule == RULE_KEY);
            CU_ASSERT(!column->policy.max_depth || has_one_key);
            CU_ASSERT(!column->policy.is_data || column->type == TYPE_CODE);
            CU_ASSERT(column->policy.redaction <= REDACT_DROP || column->type == TYPE_TEXT);
        }
    }
}

static void contradictions_are_refused(void)
{
    struct run *run = run_create("1", "");
    CU_ASSERT_FALSE(run_check(run, NULL));
    ADD_ROW(run, ranks, .rank = 0);
    ADD_ROW(run, loops, .loop = 1, .parent = 2, .depth = 99);
    CU_ASSERT(run_check(run, NULL));
    CU_ASSERT_EQUAL(FIND_ROW(run, loops, .loop = 1)->depth, 2);
    ADD_ROW(run, samples, .rank = 1);
    CU_ASSERT_FALSE(run_check(run, NULL));
    ADD_ROW(run, ranks, .rank = 1);
    CU_ASSERT(run_check(run, NULL));
    ADD_ROW(run, loops, .loop = 2, .parent = 1);
    CU_ASSERT_FALSE(run_check(run, NULL));
    run_destroy(run);
}

CU_TestInfo unit_tests[] = {{"columns add by their rules", columns_add_by_their_rules},
                            {"files hold every cell", files_hold_every_cell},
                            {"merging is associative and order-free", merging_is_associative_and_order_free},
                            {"spread and totals survive folding", spread_and_totals_survive_folding},
                            {"folding pools light peers", folding_pools_light_peers},
                            {"thinning pools only rare plain code", thinning_pools_only_rare_plain_code},
                            {"policies suit their tables", policies_suit_their_tables},
                            {"contradictions are refused", contradictions_are_refused},
                            CU_TEST_INFO_NULL};
