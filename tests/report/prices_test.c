/* Where prices come from, and what more working cores do to them. */
#include "analysis/model/cost/prices.h"
#include "analysis/model/run/platforms.h"
#include "tests/lib/unit.h"

#include <math.h>
#include <unistd.h>

#define ASSERT_PRICE(prices, price, expected_ns, source)               \
    do {                                                               \
        CU_ASSERT_DOUBLE_EQUAL((prices).ns[price], expected_ns, 1e-9); \
        CU_ASSERT_EQUAL((prices).sources[price], source);              \
    } while (0)

/* Ranks of one thread, dealt out to the nodes in turn. They may use `cpus`. */
static struct run *run_of(unsigned ranks, unsigned nodes, const char *cpus)
{
    struct run *run = run_create("run", "");
    for (unsigned rank = 0; rank < ranks; rank++) {
        ADD_ROW(run, ranks, .rank = rank, .size = ranks, .host = 1 + rank % nodes,
                .cpus = run_add_text(run, cpus));
        ADD_ROW(run, threads, .rank = rank, .role = ROLE_MAIN);
    }
    return run;
}

static struct run *with_price(struct run *run, const char *name, uint64_t time_ps)
{
    ADD_ROW(run, prices, .price = run_add_text(run, name), .time_ps = time_ps);
    return run;
}

/* Takes the run. `rows` may be NULL, and `cores` 0 for all. */
static struct prices prices_of(struct run *run, const char *rows, double cores)
{
    struct report *report = report_create();
    report->run = run;
    if (rows) {
        g_autofree char *path = NULL;
        g_autofree char *text = g_strconcat(PLATFORM_HEADER, rows, NULL);
        close(g_file_open_tmp(NULL, &path, NULL));
        g_file_set_contents(path, text, -1, NULL);
        report_add_option(report, "platform", path);
        CU_ASSERT(platforms_options.check(report, NULL));
        unlink(path);
    }
    struct prices prices = cores ? prices_on_cores(report, cores) : *report_prices(report);
    for (enum price price = 0; price < PRICE_COUNT; price++)
        CU_ASSERT(prices.ns[price] > 0 && isfinite(prices.ns[price]) && prices.doubt[price] >= 1);
    report_destroy(report);
    run_destroy(run);
    return prices;
}

static void the_platform_comes_first_and_then_the_run(void)
{
    struct run *run = with_price(with_price(run_of(1, 1, "0"), "add_latency", 900), "dram_latency", 80000);
    struct prices prices = prices_of(run, "dram_latency,1,120,ns\n", 0), typical = prices_typical();
    ASSERT_PRICE(prices, PRICE_MEMORY_LATENCY, 120, PRICED_BY_PLATFORM);
    ASSERT_PRICE(prices, PRICE_ADD_LATENCY, 0.9, PRICED_IN_RUN);
    ASSERT_PRICE(prices, PRICE_DIVIDE, typical.ns[PRICE_DIVIDE], PRICED_TYPICALLY);
    CU_ASSERT(prices.doubt[PRICE_ADD_LATENCY] < typical.doubt[PRICE_ADD_LATENCY]);
}

static void roofs_give_streams(void)
{
    struct prices prices = prices_of(run_of(1, 1, "0"), "l2,4,512\nl3,4,512\ndram,1,32\n", 0);
    ASSERT_PRICE(prices, PRICE_L2_STREAM, 64.0 / 128, PRICED_BY_PLATFORM);
    ASSERT_PRICE(prices, PRICE_MEMORY_STREAM, 64.0 / 32, PRICED_BY_PLATFORM);
    CU_ASSERT_EQUAL(prices.sources[PRICE_L3_STREAM], PRICED_TYPICALLY);
    prices =
        prices_of(run_of(1, 1, "0"), "dram,1,32\ndram_load,1,16\ndram_load,2,30\nl3,1,64\nl3_load,1,x\n", 0);
    ASSERT_PRICE(prices, PRICE_MEMORY_STREAM, 64.0 / 16, PRICED_BY_PLATFORM);
    ASSERT_PRICE(prices, PRICE_L3_STREAM, 64.0 / 64, PRICED_BY_PLATFORM);
}

static void working_cores_share_their_node(void)
{
    static const char rows[] = "dram,1,20\ndram,16,64\ndram_stream,1,5\ndram_writeback,1,1\ndram_miss,1,6\n";
    struct prices prices = prices_of(run_of(16, 1, "0-15"), rows, 0);
    /* Each core gets 4 GB/s. */
    ASSERT_PRICE(prices, PRICE_MEMORY_STREAM, 16, PRICED_BY_PLATFORM);
    ASSERT_PRICE(prices, PRICE_MEMORY_WRITEBACK, 16, PRICED_BY_PLATFORM);
    ASSERT_PRICE(prices, PRICE_MEMORY_MISS, 16, PRICED_BY_PLATFORM);
    prices = prices_of(run_of(16, 2, "0-15"), rows, 0);
    ASSERT_PRICE(prices, PRICE_MEMORY_STREAM, 8, PRICED_BY_PLATFORM);
    prices = prices_of(run_of(16, 1, "0-7"), rows, 0);
    ASSERT_PRICE(prices, PRICE_MEMORY_STREAM, 8, PRICED_BY_PLATFORM);
    prices = prices_of(run_of(16, 1, "0-15"), rows, 1);
    ASSERT_PRICE(prices, PRICE_MEMORY_STREAM, 5, PRICED_BY_PLATFORM);
    ASSERT_PRICE(prices, PRICE_MEMORY_WRITEBACK, 1, PRICED_BY_PLATFORM);
}

static void a_full_node_without_a_platform_is_a_guess(void)
{
    struct prices alone = prices_of(with_price(run_of(1, 1, "0-63"), "dram_stream", 4000), NULL, 0);
    struct prices full = prices_of(with_price(run_of(64, 1, "0-63"), "dram_stream", 4000), NULL, 0);
    ASSERT_PRICE(alone, PRICE_MEMORY_STREAM, 4, PRICED_IN_RUN);
    /* Nodes of 64 cores have 8 to 16 channels of 20 to 30 GB/s. */
    double node_gbs = 64 * 64 / full.ns[PRICE_MEMORY_STREAM];
    CU_ASSERT(node_gbs > 160 && node_gbs < 480);
    CU_ASSERT_EQUAL(full.sources[PRICE_MEMORY_STREAM], PRICED_TYPICALLY);
    CU_ASSERT(full.doubt[PRICE_MEMORY_STREAM] > alone.doubt[PRICE_MEMORY_STREAM]);
}

static void unfit_measurements_are_not_used(void)
{
    struct prices prices =
        prices_of(with_price(with_price(run_of(1, 1, "0"), "load", 0), "store", UINT64_MAX), NULL, 0);
    CU_ASSERT(prices.sources[PRICE_LOAD] == PRICED_TYPICALLY &&
              prices.sources[PRICE_STORE] == PRICED_TYPICALLY);
    /* 800 MHz */
    prices = prices_of(with_price(with_price(run_of(1, 1, "0"), "cycle", 1250), "load", 625), NULL, 0);
    CU_ASSERT_EQUAL(prices.sources[PRICE_LOAD], PRICED_TYPICALLY);
}

static void a_busy_sibling_does_not_halve_the_core(void)
{
    struct run *run = with_price(with_price(run_of(1, 1, "0"), "cycle", 400), "instruction", 190);
    struct prices prices = prices_of(with_price(run, "load", 150), NULL, 0);
    ASSERT_PRICE(prices, PRICE_INSTRUCTION, 0.4 / 4, PRICED_IN_RUN);
    ASSERT_PRICE(prices, PRICE_LOAD, 0.15, PRICED_IN_RUN);
}

static void vectors_are_those_that_all_nodes_have(void)
{
    static const struct {
        uint64_t nodes[2];
        unsigned expected;
    } cases[] = {{{0}, 0}, {{64}, 64}, {{64, 32}, 32}, {{33}, 0}, {{(uint64_t)1 << 40}, 0}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct run *run = run_of(1, 1, "0");
        for (size_t node = 0; node < 2 && cases[i].nodes[node]; node++)
            ADD_ROW(run, processors, .topology = node, .vector_bytes = cases[i].nodes[node]);
        CU_ASSERT_EQUAL(report_vector_bytes(&(struct report){.run = run}), cases[i].expected);
        run_destroy(run);
    }
}

CU_TestInfo unit_tests[] = {
    {"the platform comes first, and then the run", the_platform_comes_first_and_then_the_run},
    {"roofs give streams", roofs_give_streams},
    {"working cores share their node", working_cores_share_their_node},
    {"a full node without a platform is a guess", a_full_node_without_a_platform_is_a_guess},
    {"unfit measurements are not used", unfit_measurements_are_not_used},
    {"a busy sibling does not halve the core", a_busy_sibling_does_not_halve_the_core},
    {"vectors are those that all nodes have", vectors_are_those_that_all_nodes_have},
    CU_TEST_INFO_NULL};
