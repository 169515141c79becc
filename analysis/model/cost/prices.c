#include "analysis/model/cost/prices.h"

#include "analysis/model/run/facts.h"
#include "analysis/model/run/placement.h"
#include "analysis/model/run/platforms.h"
#include "analysis/model/run/topology.h"

#include <math.h>
#include <string.h>

/* A roof is the best of several mixes of reading and writing, or comes from a data sheet. */
#define ROOF_STREAM_DOUBT 1.5
/* For a measurement of the whole node; and the factor for one on a busy node. */
#define NODE_ROOF_DOUBT 1.2
#define DISTURBED_DOUBT 1.25

/* A cycle this long is that of a core which was saving power, and not like the program's. */
#define IDLE_CYCLE_NS 0.6

/* What the memory of servers of 8 to 128 cores delivers. */
#define TYPICAL_NODE_GBS(cores) (30 + 3.3 * (cores))
#define TYPICAL_NODE_DOUBT 1.6
/* How much slower the last level serves a core when all of the node's cores use it. */
#define TYPICAL_L3_SLOWDOWN 0.4

/* The most that any instruction set provides for. */
#define MAX_VECTOR_BYTES 256

/* Between the figures of Intel's servers from Skylake to Sapphire Rapids and AMD's from Rome to Genoa, at
 * about 3 GHz. */
struct prices prices_typical(void)
{
    static const struct {
        double ns, doubt;
    } typical[PRICE_COUNT] = {
        [PRICE_INSTRUCTION] = {0.07, 1.35},
        [PRICE_LOAD] = {0.15, 1.3},
        [PRICE_STORE] = {0.3, 1.3},
        [PRICE_ARITHMETIC] = {0.13, 1.5},
        [PRICE_DIVIDE] = {1.4, 1.25},
        [PRICE_VECTOR_DIVIDE] = {0.52, 1.45},
        [PRICE_ROOT] = {2.2, 1.35},
        [PRICE_INTEGER_DIVIDE] = {3.2, 1.8},
        [PRICE_ATOMIC] = {4.8, 1.7},
        [PRICE_SUBNORMAL] = {20, 4}, /* next to nothing on AMD's, and twice this on Intel's */
        [PRICE_CYCLE] = {0.32, 1.2},
        [PRICE_ADD_LATENCY] = {1, 1.35},
        [PRICE_MULTIPLY_LATENCY] = {1.15, 1.3},
        [PRICE_FMA_LATENCY] = {1.3, 1.2},
        [PRICE_DIVIDE_LATENCY] = {4.3, 1.2},
        [PRICE_ROOT_LATENCY] = {6, 1.25},
        [PRICE_INTEGER_DIVIDE_LATENCY] = {4.8, 1.6},
        [PRICE_LOAD_LATENCY] = {1.45, 1.25},
        [PRICE_FORWARD_LATENCY] = {2.1, 1.45},
        [PRICE_L2_STREAM] = {0.68, 1.3},
        [PRICE_L3_STREAM] = {1.7, 1.8},
        [PRICE_MEMORY_STREAM] = {4, 1.7},
        [PRICE_L2_WRITEBACK] = {0.3, 2},
        [PRICE_L3_WRITEBACK] = {0.3, 2},
        [PRICE_MEMORY_WRITEBACK] = {0.7, 3},
        [PRICE_L2_MISS] = {0.7, 1.4},
        [PRICE_L3_MISS] = {1.9, 1.7},
        [PRICE_MEMORY_MISS] = {6.5, 1.6},
        [PRICE_L2_LATENCY] = {4.5, 1.25},
        [PRICE_L3_LATENCY] = {22, 1.5},
        [PRICE_MEMORY_LATENCY] = {105, 1.3},
        [PRICE_TLB_MISS] = {7, 2},
        [PRICE_PAGE_FAULT] = {1000, 1.8},
        [PRICE_TRANSFER] = {6, 2},
        [PRICE_CONTENDED] = {20, 2.5},
    };
    struct prices prices;
    for (enum price price = 0; price < PRICE_COUNT; price++) {
        prices.ns[price] = typical[price].ns;
        prices.doubt[price] = typical[price].doubt;
        prices.sources[price] = PRICED_TYPICALLY;
    }
    return prices;
}

/* A measurement is the best case of one kernel. A program may have another clock rate, share its core with
 * another thread, and have other operands and patterns. */
static double measured_doubt(enum price price, enum price_source source)
{
    bool is_brief = source == PRICED_IN_RUN;
    if (price >= PRICE_CYCLE && price <= PRICE_FORWARD_LATENCY)
        return is_brief ? 1.12 : 1.08;
    if (price < PRICE_CYCLE)
        return is_brief ? 1.25 : 1.2;
    if (price >= PRICE_TLB_MISS)
        return price == PRICE_CONTENDED ? 2 : 1.5;
    return is_brief ? 1.35 : 1.25;
}

static void set_price(struct prices *prices, enum price price, double ns, double doubt,
                      enum price_source source)
{
    prices->ns[price] = fmin(fmax(ns, MIN_PRICE_NS), MAX_PRICE_NS);
    prices->doubt[price] = doubt;
    prices->sources[price] = source;
}

/* 0 if the profile has none. */
static double in_run_ns(const struct run *run, enum price price)
{
    const char *name = price_name(price);
    const struct prices_row *row = FIND_ROW(run, prices, .price = text_id(name, strlen(name)));
    return row ? (double)row->time_ps / 1000 : 0;
}

/* For the few milliseconds of the measurement, the core's other thread may have taken its units, which says
 * little of the whole run. No server core is slower than this by itself. */
static void discount_other_thread(struct prices *prices)
{
    static const double most_cycles[] = {
        [PRICE_INSTRUCTION] = 0.25, [PRICE_LOAD] = 0.55, [PRICE_STORE] = 1.05};
    for (enum price price = 0; price < G_N_ELEMENTS(most_cycles); price++)
        if (prices->sources[price] == PRICED_IN_RUN && prices->sources[PRICE_CYCLE] == PRICED_IN_RUN)
            prices->ns[price] = fmin(prices->ns[price], most_cycles[price] * prices->ns[PRICE_CYCLE]);
}

static void take_in_run(struct prices *prices, const struct run *run)
{
    if (in_run_ns(run, PRICE_CYCLE) >= IDLE_CYCLE_NS)
        return;
    for (enum price price = 0; price < PRICE_COUNT; price++)
        if (price_is_possible(in_run_ns(run, price)))
            set_price(prices, price, in_run_ns(run, price), measured_doubt(price, PRICED_IN_RUN),
                      PRICED_IN_RUN);
    discount_other_thread(prices);
}

/* Where a machine has both kinds of memory, the data is taken to be in the faster. */
static enum roof roof_of_stream(const struct platform *platform, enum price stream)
{
    if (stream != PRICE_MEMORY_STREAM)
        return ROOF_L1 + 1 + (stream - PRICE_L2_STREAM);
    return platform->values[ROOF_HBM]->len ? ROOF_HBM : ROOF_DRAM;
}

static double platform_doubt(const struct platform *platform, double doubt)
{
    return platform->is_disturbed ? doubt * DISTURBED_DOUBT : doubt;
}

/* What all cores get from a shared level tells nothing of what one can take. */
static bool has_rate_of_one(const struct platform *platform, enum price stream)
{
    const GArray *values = platform->values[roof_of_stream(platform, stream)];
    return values->len &&
           (stream == PRICE_L2_STREAM || g_array_index(values, struct roof_value, 0).threads == 1);
}

static void take_platform(struct prices *prices, const struct platform *platform)
{
    for (enum price stream = PRICE_L2_STREAM; stream <= PRICE_MEMORY_STREAM; stream++) {
        enum roof roof = roof_of_stream(platform, stream);
        double read_gbs = platform->read_gbs[roof];
        if (has_rate_of_one(platform, stream))
            set_price(prices, stream, LINE_BYTES / (read_gbs ?: platform_rate(platform, roof, 1)),
                      platform_doubt(platform, read_gbs ? measured_doubt(stream, PRICED_BY_PLATFORM)
                                                        : ROOF_STREAM_DOUBT),
                      PRICED_BY_PLATFORM);
    }
    for (enum price price = 0; price < PRICE_COUNT; price++)
        if (platform->prices_ns[price])
            set_price(prices, price, platform->prices_ns[price],
                      platform_doubt(platform, measured_doubt(price, PRICED_BY_PLATFORM)),
                      PRICED_BY_PLATFORM);
}

/* Strangers, as on other virtual machines, may have filled the last level, so that what it should hold comes
 * from memory. */
static void doubt_last_level(struct prices *prices)
{
    static const enum price at_risk[] = {PRICE_L3_STREAM, PRICE_L3_MISS, PRICE_L3_LATENCY};
    for (size_t i = 0; i < G_N_ELEMENTS(at_risk); i++) {
        enum price price = at_risk[i], in_memory = price + PRICE_MEMORY_STREAM - PRICE_L3_STREAM;
        prices->doubt[price] = fmax(prices->doubt[price], sqrt(prices->ns[in_memory] / prices->ns[price]));
    }
}

struct node_prices {
    struct prices alone, as_placed;
    const struct platform *platform; /* may be NULL */
    double working_cores, cores;     /* of one node */
};

/* A line takes at least `line_ns` each way, however it is asked for. */
static void limit_level(struct prices *prices, enum price stream, double line_ns, double doubt,
                        enum price_source source)
{
    enum price writeback = stream + PRICE_L2_WRITEBACK - PRICE_L2_STREAM;
    enum price miss = stream + PRICE_L2_MISS - PRICE_L2_STREAM;
    double changed_ns = prices->ns[stream] + prices->ns[writeback];
    if (line_ns > prices->ns[stream])
        set_price(prices, stream, line_ns, doubt, source);
    if (line_ns > prices->ns[miss])
        set_price(prices, miss, line_ns, doubt, source);
    if (2 * line_ns > changed_ns)
        set_price(prices, writeback, 2 * line_ns - prices->ns[stream], doubt, source);
}

/* False unless the platform has a rate for several threads. */
static bool limit_by_platform(struct prices *prices, const struct platform *platform, enum price stream,
                              double cores)
{
    if (!platform)
        return false;
    enum roof roof = roof_of_stream(platform, stream);
    const GArray *values = platform->values[roof];
    if (!values->len || g_array_index(values, struct roof_value, values->len - 1).threads == 1)
        return false;
    limit_level(prices, stream, LINE_BYTES * cores / platform_rate(platform, roof, cores),
                platform_doubt(platform, NODE_ROOF_DOUBT), PRICED_BY_PLATFORM);
    return true;
}

static struct prices share_levels(const struct node_prices *node, double cores)
{
    struct prices prices = node->alone;
    if (cores > 1 && !limit_by_platform(&prices, node->platform, PRICE_L3_STREAM, cores)) {
        double slowdown = 1 + TYPICAL_L3_SLOWDOWN * (cores - 1) / node->cores;
        set_price(&prices, PRICE_L3_STREAM, prices.ns[PRICE_L3_STREAM] * slowdown,
                  prices.doubt[PRICE_L3_STREAM] * slowdown, prices.sources[PRICE_L3_STREAM]);
    }
    if (cores > 1 && !limit_by_platform(&prices, node->platform, PRICE_MEMORY_STREAM, cores)) {
        double line_ns = LINE_BYTES * cores / TYPICAL_NODE_GBS(node->cores);
        limit_level(&prices, PRICE_MEMORY_STREAM, line_ns, TYPICAL_NODE_DOUBT, PRICED_TYPICALLY);
        /* A limit that is not quite reached by this guess may be in truth. */
        prices.doubt[PRICE_MEMORY_STREAM] = fmax(
            prices.doubt[PRICE_MEMORY_STREAM], TYPICAL_NODE_DOUBT * line_ns / prices.ns[PRICE_MEMORY_STREAM]);
    }
    doubt_last_level(&prices);
    return prices;
}

/* 0 if unknown. */
static double cores_of_node(const struct run *run, const struct platform *platform)
{
    if (platform && platform->cores)
        return platform->cores;
    hwloc_topology_t topology =
        ROW_COUNT(run, ranks) ? topology_from_xml(run_text(run, ROWS(run, ranks)->topology)) : NULL;
    if (!topology)
        return 0;
    int cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    hwloc_topology_destroy(topology);
    return cores;
}

/* All ranks count, since they compete whichever one the user selects. */
static void *build_prices(struct report *report)
{
    const struct run_facts *facts = report_facts(report);
    struct node_prices *node = g_new(struct node_prices, 1);
    *node = (struct node_prices){prices_typical(), .platform = report_platform(report, 0)};
    take_in_run(&node->alone, report->run);
    if (node->platform)
        take_platform(&node->alone, node->platform);
    double working = (double)facts->cores - placement_surplus(report, NULL).over_cores;
    node->working_cores = fmax(working / fmax((double)facts->nodes, 1), 1);
    node->cores =
        node->working_cores > 1 ? fmax(cores_of_node(report->run, node->platform), node->working_cores) : 1;
    node->as_placed = share_levels(node, node->working_cores);
    return node;
}

static const struct node_prices *node_prices_of(struct report *report)
{
    static const struct model_kind kind = {build_prices, g_free};
    return report_model(report, &kind);
}

const struct prices *report_prices(struct report *report)
{
    return &node_prices_of(report)->as_placed;
}

struct prices prices_on_cores(struct report *report, double cores)
{
    const struct node_prices *node = node_prices_of(report);
    return share_levels(node, fmin(cores, node->working_cores));
}

unsigned report_vector_bytes(struct report *report)
{
    uint64_t least = UINT64_MAX;
    FOR_EACH_ROW (report->run, processors, processor)
        least = MIN(least, processor->vector_bytes);
    return least <= MAX_VECTOR_BYTES && !(least & (least - 1)) ? (unsigned)least : 0;
}
