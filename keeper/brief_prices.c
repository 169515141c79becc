#include "keeper/brief_prices.h"

#include "gauges/gauge.h"
#include "keeper/spare_memory.h"

#include <math.h>
#include <time.h>

/* No trial starts after this much CPU time, which on a full node is taken from a rank. */
#define BRIEF_CPU_NS 10e6
#define MAX_BRIEF_BYTES ((size_t)8 << 20)
/* With less memory than this to spare, it measures only what needs none. */
#define MIN_SPARE_BYTES ((uint64_t)256 << 20)

#define BRIEF_CORE_ROUNDS 4
#define BRIEF_L2_ROUNDS 8
#define BRIEF_FAR_ROUNDS 3

struct brief_limits {
    bool (*is_needed)(void *context);
    void *context;
    double end_cpu_ns;
};

static double own_cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static bool is_over(void *context)
{
    const struct brief_limits *limits = context;
    return own_cpu_ns() >= limits->end_cpu_ns || limits->is_needed(limits->context);
}

static double level_bytes(const struct node_topology *topology, unsigned level)
{
    for (unsigned i = 0; i < topology->cache_count; i++)
        if (topology->caches[i].level == level)
            return (double)topology->caches[i].bytes;
    return 0;
}

/* 0 if the level is unknown, or too large. */
static size_t bytes_for_level(const struct node_topology *topology, unsigned level)
{
    double bytes = gauge_bytes_to_test(level_bytes(topology, level), level_bytes(topology, level - 1));
    return level_bytes(topology, level) > 0 && bytes <= MAX_BRIEF_BYTES ? (size_t)bytes : 0;
}

/* The quick trials are spread among the slow ones, since a core that was idle takes a while to raise its
 * clock and to wake its vector units. */
static void measure_with_memory(struct gauge *gauge, const struct node_topology *topology)
{
    size_t l2_bytes = bytes_for_level(topology, 2), l3_bytes = bytes_for_level(topology, 3);
    struct gauge_buffer buffer = gauge_map(gauge, MAX(MAX(l2_bytes, l3_bytes), GAUGE_FLUSHED_BYTES), false);
    gauge_level(gauge, GAUGE_L2, buffer, l2_bytes, BRIEF_L2_ROUNDS);
    gauge_flushed_memory(gauge, buffer, BRIEF_FAR_ROUNDS);
    gauge_level(gauge, GAUGE_L2, buffer, l2_bytes, BRIEF_L2_ROUNDS);
    gauge_core(gauge, BRIEF_CORE_ROUNDS);
    gauge_level(gauge, GAUGE_L3, buffer, l3_bytes, BRIEF_FAR_ROUNDS);
    gauge_level(gauge, GAUGE_L2, buffer, l2_bytes, BRIEF_L2_ROUNDS);
    gauge_unmap(gauge, buffer);
}

void brief_prices_measure(struct brief_prices *prices, const struct node_topology *topology,
                          bool (*is_needed)(void *context), void *context)
{
    struct brief_limits limits = {is_needed, context, own_cpu_ns() + BRIEF_CPU_NS};
    struct gauge gauge = gauge_create(is_over, &limits);
    gauge_core(&gauge, BRIEF_CORE_ROUNDS);
    if (spare_memory_bytes("") >= MIN_SPARE_BYTES)
        measure_with_memory(&gauge, topology);
    gauge_core(&gauge, BRIEF_CORE_ROUNDS);
    for (enum price price = 0; price < PRICE_COUNT; price++)
        prices->ns[price] = gauge_price_ns(&gauge, price);
}

void brief_prices_report(const struct brief_prices *prices, struct run *run)
{
    for (enum price price = 0; price < PRICE_COUNT; price++)
        if (prices->ns[price] > 0)
            ADD_ROW(run, prices, .price = run_add_text(run, price_name(price)),
                    .time_ps = (uint64_t)llround(prices->ns[price] * 1000));
}
