#include "roofs/price_rows.h"

#include "gauges/gauge.h"
#include "platform/platform.h"
#include "profile/tables/constants.h"
#include "roofs/bandwidths.h"
#include "roofs/crew.h"
#include "roofs/node_shape.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The neighbours' load drifts, so the trials of each price are spread over some passes. */
#define PRICE_PASSES 3
#define CORE_ROUNDS 500
#define LEVEL_ROUNDS 16

#define PAIR_TRIALS 101
/* Every second level holds it. */
#define TRANSFERRED_BYTES ((size_t)128 << 10)
#define CONTENDED_UPDATES 20000

static double cache_bytes_of(hwloc_obj_t cpu, unsigned level)
{
    hwloc_obj_t cache = node_shape_cache(cpu, level);
    return cache ? (double)cache->attr->cache.size : 0;
}

static void measure_alone(struct gauge *gauge, hwloc_obj_t cpu)
{
    double cached_bytes = 0;
    for (unsigned level = 1; level <= PLATFORM_CACHE_LEVELS; level++)
        cached_bytes += cache_bytes_of(cpu, level);
    struct gauge_buffer buffer = gauge_map(gauge, (size_t)bandwidths_memory_bytes(cached_bytes, 1), true);
    for (int pass = 0; pass < PRICE_PASSES; pass++) {
        gauge_core(gauge, CORE_ROUNDS);
        for (unsigned level = 2; level <= 3; level++)
            if (cache_bytes_of(cpu, level) > 0)
                gauge_level(
                    gauge, level == 2 ? GAUGE_L2 : GAUGE_L3, buffer,
                    (size_t)gauge_bytes_to_test(cache_bytes_of(cpu, level), cache_bytes_of(cpu, level - 1)),
                    LEVEL_ROUNDS);
        gauge_level(gauge, GAUGE_MEMORY, buffer, buffer.bytes, LEVEL_ROUNDS);
        gauge_tlb_misses(gauge, LEVEL_ROUNDS);
    }
    gauge_unmap(gauge, buffer);
}

struct core_pair {
    const struct price_kernels *kernels;
    struct gauge_buffer buffer;
    double read_ns;
    unsigned long own_updates[2];
    _Alignas(2 * LINE_BYTES) atomic_ulong updates;
};

static void change_on_first(unsigned member, void *data)
{
    const struct core_pair *pair = data;
    if (member == 0)
        pair->kernels->change(pair->buffer.start, TRANSFERRED_BYTES, 1);
}

static void read_on_second(unsigned member, void *data)
{
    struct core_pair *pair = data;
    if (member == 0)
        return;
    double start_ns = gauge_now_ns();
    pair->kernels->read(pair->buffer.start, TRANSFERRED_BYTES, 1);
    pair->read_ns = gauge_now_ns() - start_ns;
}

static void update_on_both(unsigned member, void *data)
{
    struct core_pair *pair = data;
    unsigned long own = 0;
    while (pair->updates++ < CONTENDED_UPDATES)
        own++;
    pair->own_updates[member] = own;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The fastest trial would be one in which the two hardly met. 0 without trials. */
static double median_ns(double *times_ns, size_t count)
{
    qsort(times_ns, count, sizeof *times_ns, compare_times);
    return count ? times_ns[count / 2] : 0;
}

static void measure_pair(struct gauge *gauge, struct crew *crew, double prices_ns[PRICE_COUNT])
{
    struct core_pair pair = {&gauge->kernels, .buffer = gauge_map(gauge, TRANSFERRED_BYTES, false)};
    if (!pair.buffer.start)
        return;
    double transfers_ns[PAIR_TRIALS], updates_ns[PAIR_TRIALS];
    size_t fights = 0;
    for (size_t trial = 0; trial < PAIR_TRIALS; trial++) {
        crew_run(crew, change_on_first, &pair);
        crew_run(crew, read_on_second, &pair);
        transfers_ns[trial] = pair.read_ns * LINE_BYTES / TRANSFERRED_BYTES;
        pair.updates = 0;
        double wall_s = crew_run(crew, update_on_both, &pair).wall_s;
        if (MIN(pair.own_updates[0], pair.own_updates[1]) > CONTENDED_UPDATES / 4)
            updates_ns[fights++] = wall_s * 1e9 / CONTENDED_UPDATES;
    }
    prices_ns[PRICE_TRANSFER] = median_ns(transfers_ns, PAIR_TRIALS);
    prices_ns[PRICE_CONTENDED] = median_ns(updates_ns, fights);
    gauge_unmap(gauge, pair.buffer);
}

static bool has_second_core(hwloc_topology_t topology, const GPtrArray *cpus)
{
    hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpus->pdata[0]);
    return cpus->len > 1 && (!core || !hwloc_obj_is_in_subtree(topology, cpus->pdata[1], core));
}

void price_rows_measure(hwloc_topology_t topology, const GPtrArray *cpus, GString *rows)
{
    hwloc_obj_t first = cpus->pdata[0];
    hwloc_set_cpubind(topology, first->cpuset, HWLOC_CPUBIND_THREAD);
    struct gauge gauge = gauge_create(NULL, NULL);
    measure_alone(&gauge, first);
    double prices_ns[PRICE_COUNT];
    for (enum price price = 0; price < PRICE_COUNT; price++)
        prices_ns[price] = gauge_price_ns(&gauge, price);
    if (has_second_core(topology, cpus)) {
        g_autoptr(GPtrArray) two = g_ptr_array_new();
        g_ptr_array_add(two, first);
        g_ptr_array_add(two, cpus->pdata[1]);
        struct crew *crew = crew_create(topology, two, NULL);
        if (crew) {
            measure_pair(&gauge, crew, prices_ns);
            crew_destroy(crew);
        }
    }
    for (enum price price = 0; price < PRICE_COUNT; price++)
        if (price_is_possible(prices_ns[price]))
            platform_add_row(rows, price_name(price), "", 1, prices_ns[price], "ns");
}
