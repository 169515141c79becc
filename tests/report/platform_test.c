#include "platform/platform.h"
#include "roofs/quiet.h"
#include "tests/lib/unit.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define HEADER "roof,threads,value,unit\n"

static struct platform *parse(const char *text, GError **error)
{
    return platform_parse("dir/node.csv", text, strlen(text), error);
}

static bool is_the_sample(const struct platform *platform)
{
    return platform && fabs(platform_rate(platform, ROOF_DP_FMA, 64) - 2867.2) < 1e-9 &&
           fabs(platform_rate(platform, ROOF_DRAM, 1) - 12.25) < 1e-9 &&
           platform_cache(platform, 2).value == 524288;
}

static void reads_what_people_write(void)
{
    static const char *const files[] = {
        HEADER "dp_fma,64,2867.2,GFLOP/s\ndram,1,12.25,GB/s\nl2_size,1,524288,bytes\n",
        "\xef\xbb\xbfroof;threads;value;unit\r\ndp_fma;64;2867,2;GFLOP/s\r\ndram;1;12,25;GB/"
        "s\r\nl2_size;1;512;KiB",
        "Node \"B\", caf\xe9;;;\n;;;\nRoof;Threads;Value;Unit\nDP "
        "FMA;64;2.867,2;gflops\n\nDRAM;1;12,25;gb/s\nL2;;0,5;MB\n",
        "sep=;\nunit;value;roof;threads;source\nTFLOP/s;2,8672;dp-fma;64;p. 3\nMB/s;12 "
        "250;memory;1\n;512K;l2_size;1\n",
        "roof\tcores\tvalue\rdp_fma\t64.0\t2.8672E+03\r# a remark\rdram\t1\t12.25 GB/s\rl2_size\t1\t524288\r",
        HEADER "\"dp_fma\", 64, \"2,867.2\", "
               "GFLOP/s\ndram,１,１２．２５,GB/s\nl2_size,1,\"524,288\",bytes\ndp_avx2,1,9,GFLOP/s\n",
        /* No-break spaces and a byte order mark before a quote, in UTF-8; then Windows-1252 in names. */
        "\ufeff\"roof\"|threads|value|unit\ndp\u00a0fma|64|2\u202f867,2\u00a0|GFLOP/s\nRAM|1|12,25\u00a0GB/"
        "s\n"
        "L2 cache size|1|524\u2019288|B\n",
        "\tr\xe9"
        "f\troof\tthreads\tvalue\tunit\xa0\n# \x93new\x94\n\t\"two\r\nlines\"\tdp_fma\t64\t2.8672\tTFLOP/s\n"
        "\t\tdram\xa0\t1\t12.25\n\t\troof\tthreads\tvalue\n\t\tl2_bytes\t1\t0.5\tMiB",
        /* A measurement from a processor with other kernels. */
        HEADER
        "dp_fma,64,2867.2\ndp_sve256_fma,64,9\ndram,1,12.25\ndram_tested,1,9,bytes\nl2_size,1,524288\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GError) error = NULL;
        struct platform *platform = parse(files[i], &error);
        if (!is_the_sample(platform))
            printf("# file %zu: %s\n", i, error ? error->message : "other values");
        CU_ASSERT(is_the_sample(platform));
        platform_destroy(platform);
    }
    gsize length;
    g_autofree char *wide = g_convert(files[0], -1, "UTF-16", "UTF-8", NULL, &length, NULL);
    struct platform *platform = platform_parse("dir/node.CSV", wide, length, NULL);
    CU_ASSERT_FATAL(is_the_sample(platform));
    CU_ASSERT_STRING_EQUAL(platform->name, "node");
    platform_destroy(platform);
}

static void refuses_with_the_line(void)
{
    static const struct {
        const char *file, *message;
    } cases[] = {
        {"", "dir/node.csv: the file is empty"},
        {"roof,value\ndram,1\n", "no header"},
        {HEADER, "line 1: no roof"},
        {"roof;threads;value;unit\n\ndram;1;1.234;GB/s\n", "line 3: '1.234' may have"},
        {HEADER "dram,1,12,5,GB/s\n", "line 2: there are more cells"},
        {HEADER "dram,1,12,GB/s\ndram,1,13,GB/s\n", "line 3: dram has another value on line 2"},
        {HEADER "dram,1,12,GFLOP/s\n", "line 2: 'GFLOP/s' is not a unit of dram"},
        {HEADER "drum,1,12,GB/s\n", "line 2: 'drum' is not a roof"},
        {HEADER "dram,,12,GB/s\n", "line 2: dram needs the number of threads"},
        {HEADER "dram,1.5,12,GB/s\n", "line 2: threads '1.5'"},
        {HEADER "dram,1,,GB/s\n", "line 2: the value is missing"},
        {HEADER "dram,1,-3,GB/s\n", "line 2: the value '-3'"},
        {HEADER "dram,1,1e999,GB/s\n", "out of range"},
        {HEADER "dram,1,3\nnode_cores,,2.5\n", "line 3: node_cores '2.5'"},
        {HEADER "l1_size,1,32,\n", "line 2: l1_size needs a unit"},
        {HEADER "l1,1,1,GB/s\n\"dram,1,12\n", "line 3: a quotation mark"},
        {HEADER "l1,1,1,GB/s\r\n\"two\r\nlines\"\r\n\r\ndram,1,x\r\n", "line 6: the value 'x'"},
        {HEADER "dp_vektor,1,12\n", "line 2: 'dp_vektor' is not a roof"},
        {HEADER "dram,1,12 MB/s,GB/s\n", "line 2: '12 MB/s' disagrees"},
        {HEADER "dram,1,10\u00b3,MB/s\n", "line 2: '^3' is not a unit"},
        {HEADER "dram,1,12\xa0"
                "250,MB/s\n",
         "line 2: a number or unit has a character that is not UTF-8; save"},
        {HEADER "dram,1,12\xbd\n", "line 2: a number or unit has a character that is not UTF-8; save"},
        {HEADER "dram,1,3\nnode_cores,,2\nnode_cores,,4\n", "line 4: node_cores has another value"},
        {HEADER "dram_latency,1,90,GB/s\n", "line 2: 'GB/s' is not a unit of dram_latency"},
        {HEADER "dram_latency,8,90,ns\n", "line 2: dram_latency is a time on one core"},
        {HEADER "dram_latency,1,0,ns\n", "line 2: the value '0'"},
        {HEADER "dram_latency,1,1e9,ns\n", "out of range for dram_latency"},
        {HEADER "page_fault,1,2 us,ns\n", "line 2: '2 us' disagrees"},
        {HEADER "cycle,1,0.3\ncycle,1,0.4\n", "line 3: cycle has another value"},
        {HEADER "dram_latancy,1,90,ns\n", "line 2: 'dram_latancy' is not a roof"},
        {"roof,threads,value,Values\ndram,1,2,3\n", "line 1: the header has a column twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        CU_ASSERT_PTR_NULL(parse(cases[i].file, &error));
        bool matches = error && strstr(error->message, cases[i].message);
        if (!matches)
            printf("# case %zu: %s\n", i, error ? error->message : "no error");
        CU_ASSERT(matches);
    }
}

static void reads_prices_without_roofs(void)
{
    struct platform *platform = parse("roof;threads;value;unit\nDRAM latency;;92,5;ns\ncycle;1;250 "
                                      "ps\npage_fault;1;1,5;\u00b5s\nload;1;0,25\n",
                                      NULL);
    static const double expected_ns[PRICE_COUNT] = {
        [PRICE_MEMORY_LATENCY] = 92.5, [PRICE_CYCLE] = 0.25, [PRICE_PAGE_FAULT] = 1500, [PRICE_LOAD] = 0.25};
    for (enum price price = 0; price < PRICE_COUNT; price++)
        CU_ASSERT(platform && fabs(platform->prices_ns[price] - expected_ns[price]) < 1e-9);
    platform_destroy(platform);
}

static void says_how_to_save_what_is_no_text(void)
{
    gsize length;
    g_autofree char *wide = g_convert(HEADER "dram,1,12\n", -1, "UTF-16LE", "UTF-8", NULL, &length, NULL);
    g_autoptr(GError) error = NULL;
    CU_ASSERT_PTR_NULL_FATAL(platform_parse("node.txt", wide, length, &error));
    CU_ASSERT_STRING_EQUAL(error->message, "node.txt: this is not UTF-8 text; save it as CSV UTF-8");
}

/* Whatever the number of decimals and the marks, a value is read exactly or refused as ambiguous. */
static void never_misreads_a_number(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int read = 0;
    for (int trial = 0; trial < 2000; trial++) {
        bool has_commas = g_rand_boolean(random), is_grouped = g_rand_boolean(random);
        int whole = g_rand_int_range(random, 1, 1 << g_rand_int_range(random, 1, 19));
        int decimals = g_rand_int_range(random, 0, 5),
            fraction = g_rand_int_range(random, 0, (int)pow(10, decimals));
        g_autoptr(GString) file = g_string_new("roof;threads;value\ndram;1;");
        if (is_grouped && whole >= 1000)
            g_string_append_printf(file, "%d%c%03d", whole / 1000, has_commas ? '.' : ',', whole % 1000);
        else
            g_string_append_printf(file, "%d", whole);
        if (decimals)
            g_string_append_printf(file, "%c%0*d", has_commas ? ',' : '.', decimals, fraction);
        g_autoptr(GError) error = NULL;
        struct platform *platform = parse(file->str, &error);
        read += platform != NULL;
        CU_ASSERT(platform ? fabs(platform_rate(platform, ROOF_DRAM, 1) - whole -
                                  fraction / pow(10, decimals)) < 1e-9
                           : strstr(error->message, "may have") != NULL);
        platform_destroy(platform);
    }
    CU_ASSERT(read > 1500);
}

static void bounds_other_thread_counts(void)
{
    struct platform *platform =
        parse(HEADER "dram,1,10\ndram,16,60\ndp_fma,16,800\nl3,16,300\nl2_size,1,1,MiB\n", NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(platform);
    CU_ASSERT_DOUBLE_EQUAL(platform_rate(platform, ROOF_DRAM, 4), 40, 0);
    CU_ASSERT_DOUBLE_EQUAL(platform_rate(platform, ROOF_DRAM, 8), 60, 0);
    CU_ASSERT_DOUBLE_EQUAL(platform_rate(platform, ROOF_DP_FMA, 2), 100, 0);
    CU_ASSERT_DOUBLE_EQUAL(platform_rate(platform, ROOF_L1 + 2, 2), 300, 0);
    CU_ASSERT(isnan(platform_rate(platform, ROOF_HBM, 1)));
    CU_ASSERT(!platform_lacks_cache(platform, 3) && platform_lacks_cache(platform, 4));
    platform_destroy(platform);
}

static void roofs_stop_at_the_last_core(void)
{
    struct platform *platform = parse(HEADER "dp_fma,1,50\ndram,16,60\nNode cores,,16 cores\n", NULL);
    CU_ASSERT_PTR_NOT_NULL_FATAL(platform);
    CU_ASSERT_DOUBLE_EQUAL(platform_rate(platform, ROOF_DP_FMA, 8), 400, 0);
    CU_ASSERT_DOUBLE_EQUAL(platform_rate(platform, ROOF_DP_FMA, 64), 800, 0);
    CU_ASSERT_DOUBLE_EQUAL(platform_rate(platform, ROOF_DRAM, 64), 60, 0);
    platform_destroy(platform);
}

static void tells_a_quiet_node_from_a_busy_one(void)
{
    static const struct {
        unsigned node_cpus;
        double others_cpus, own_share;
        bool is_quiet;
    } cases[] = {{2, 0.05, 0.99, true},  {128, 1, 0.9, true},  {2, NAN, 0.99, true}, {2, 1, 0.99, false},
                 {128, 32, 0.99, false}, {128, 1, 0.5, false}, {2, NAN, 0.5, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct quiet_stretch stretch = {.wall_s = 4,
                                        .others_cpu_s = 4 * cases[i].others_cpus,
                                        .trials_wall_s = 3,
                                        .trials_cpu_s = 3 * cases[i].own_share,
                                        .node_cpus = cases[i].node_cpus};
        CU_ASSERT_EQUAL(!quiet_disturbance(&stretch), cases[i].is_quiet);
    }
    struct quiet_repeats repeats = {0};
    quiet_add_repeat(&repeats, 10);
    quiet_add_repeat(&repeats, 20);
    CU_ASSERT(!quiet_repeats_agree(&repeats));
    quiet_add_repeat(&repeats, 19);
    CU_ASSERT(quiet_repeats_agree(&repeats) && repeats.best == 20);
}

CU_TestInfo unit_tests[] = {{"roofs stop at the last core", roofs_stop_at_the_last_core},
                            {"tells a quiet node from a busy one", tells_a_quiet_node_from_a_busy_one},
                            {"reads what people write", reads_what_people_write},
                            {"reads prices without roofs", reads_prices_without_roofs},
                            {"refuses with the line", refuses_with_the_line},
                            {"says how to save what is no text", says_how_to_save_what_is_no_text},
                            {"never misreads a number", never_misreads_a_number},
                            {"bounds other thread counts", bounds_other_thread_counts},
                            CU_TEST_INFO_NULL};
