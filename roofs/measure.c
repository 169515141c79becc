#include "roofs/measure.h"

#include "platform/platform.h"
#include "roofs/crew.h"
#include "roofs/kernels.h"
#include "roofs/quiet.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A roof is the best of many short trials, of which some escape every disturbance. */
#define TRIAL_S 0.002
#define TRIALS_S 0.1
#define MIN_TRIALS 3
/* The clock rate and the neighbours' load drift over seconds, so each kernel gets more than one chance.
 * A quiet machine gets more while its results disagree. */
#define MIN_PASSES 2
#define MAX_PASSES 4
/* On a busy machine trials go on until some ran undisturbed, for up to this long in all and for one kernel.
 */
#define UNDISTURBED_CPU_SHARE 0.95
#define SPARE_S 6.0
#define KERNEL_SPARE_S 0.5
/* A first look at the load lasts for many of the kernel's ticks. A job that has just ended may need a moment.
 */
#define LOOK_S 0.4
#define LOOKS 3
/* A trial takes one slice of a large buffer, and the next trial the next slice. */
#define SLICE_BYTES ((size_t)32 << 20)

/* Memory is measured on this many times the caches, of which a clever policy could keep a part. */
#define MEMORY_PER_CACHE 8
#define MIN_MEMORY_BYTES (512.0 * 1024 * 1024)
#define MAX_MEMORY_SHARE 0.25

/* The best so far, in GB/s. */
struct bandwidth {
    double load, update;
    struct repeats roof;
    double tested_bytes; /* 0 for a level that the machine lacks */
};

struct bench {
    hwloc_topology_t topology;
    const GPtrArray *cpus;
    struct crew *crew;
    struct bandwidth bandwidths[ROOF_HBM + 1];
    double spare_s;
    struct stretch pass;

    /* The job in hand. */
    const struct compute_kernel *compute;
    const struct memory_kernel *memory;
    long repeats;
    void **buffers;
    size_t bytes; /* of each */
    size_t slice_bytes, offset_bytes;
    bool in_hbm;
};

static void add_row(GString *rows, const char *roof, const char *suffix, unsigned threads, double value,
                    const char *unit)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    /* Never three decimals, which after a spreadsheet's changes could be read as thousands. */
    g_ascii_formatd(digits, sizeof digits,
                    value == floor(value) ? "%.0f"
                    : value < 1           ? "%.4f"
                                          : "%.2f",
                    value);
    g_string_append_printf(rows, "%s%s,%u,%s,%s\n", roof, suffix, threads, digits, unit);
}

static void run_kernel(unsigned member, void *data)
{
    const struct bench *bench = data;
    if (bench->compute)
        bench->compute->run(bench->repeats);
    else
        bench->memory->run((char *)bench->buffers[member] + bench->offset_bytes, bench->slice_bytes,
                           bench->repeats);
}

static struct crew_time run_trial(struct bench *bench)
{
    struct crew_time time = crew_run(bench->crew, run_kernel, bench);
    bench->pass.trials_wall_s += time.wall_s;
    bench->pass.trials_cpu_s += time.cpu_s;
    if (bench->slice_bytes < bench->bytes)
        bench->offset_bytes = (bench->offset_bytes + bench->slice_bytes) % bench->bytes;
    return time;
}

/* Billions of repeats in a second, by all threads together. */
static double best_rate(struct bench *bench, double trials_s)
{
    /* A slice that was repeated would come from the cache. */
    bool may_repeat = bench->compute || bench->slice_bytes == bench->bytes;
    double best = 0, spent_s = 0, limit_s = trials_s + fmin(bench->spare_s, KERNEL_SPARE_S);
    int undisturbed = 0;
    bench->repeats = 1;
    for (int trials = 0; trials < MIN_TRIALS || spent_s < (undisturbed < MIN_TRIALS ? limit_s : trials_s);
         trials++) {
        struct crew_time time = run_trial(bench);
        spent_s += time.wall_s;
        best = fmax(best, (double)bench->repeats / time.wall_s);
        undisturbed +=
            time.cpu_s >= UNDISTURBED_CPU_SHARE * time.wall_s && (!may_repeat || time.wall_s > TRIAL_S / 2);
        if (may_repeat)
            bench->repeats = (long)fmin(ceil(best * TRIAL_S), 1000.0 * (double)bench->repeats);
    }
    bench->spare_s = fmax(bench->spare_s - (spent_s - trials_s), 0);
    return best * bench->cpus->len / 1e9;
}

/* A kernel also bounds the roofs that allow more than it uses. */
static void raise_roofs(double *roofs, const struct compute_kernel *kernel, double gflops)
{
    enum roof lowest = kernel->is_vector ? ROOF_DP_VECTOR : ROOF_DP_SCALAR, highest = ROOF_DP_FMA;
    if (kernel->operation == OPERATION_FUSED)
        lowest = ROOF_DP_FMA;
    if (kernel->operation == OPERATION_DIVIDE) {
        lowest = kernel->is_vector ? ROOF_DP_VECTOR_DIVIDE : ROOF_DP_SCALAR_DIVIDE;
        highest = ROOF_DP_VECTOR_DIVIDE;
    }
    for (enum roof roof = lowest; roof <= highest; roof++) {
        double *value = &roofs[kernel->is_single ? roof_in_single(roof) : roof];
        *value = fmax(*value, gflops);
    }
}

struct compute_results {
    struct compute_kernel kernels[MAX_COMPUTE_KERNELS];
    struct repeats gflops[MAX_COMPUTE_KERNELS];
    size_t count;
};

static void time_compute_kernels(struct bench *bench, struct compute_results *results)
{
    for (size_t i = 0; i < results->count; i++) {
        bench->compute = &results->kernels[i];
        repeats_add(&results->gflops[i], best_rate(bench, TRIALS_S / 2) * bench->compute->flops_per_repeat);
    }
    bench->compute = NULL;
}

static void add_compute_rows(GString *rows, const struct compute_results *results, unsigned threads)
{
    double roofs[ROOF_L1] = {0};
    for (size_t i = 0; i < results->count; i++)
        raise_roofs(roofs, &results->kernels[i], results->gflops[i].best);
    for (int roof = 0; roof < ROOF_L1; roof++)
        add_row(rows, roof_name(roof), "", threads, roofs[roof], "GFLOP/s");
    for (size_t i = 0; i < results->count; i++) {
        const struct compute_kernel *kernel = &results->kernels[i];
        if (kernel->operation == OPERATION_FUSED ||
            (kernel->operation == OPERATION_PLAIN && kernel->is_vector))
            add_row(rows, kernel->name, "", threads, results->gflops[i].best, "GFLOP/s");
    }
}

static hwloc_obj_t cache_above(hwloc_obj_t cpu, unsigned level)
{
    hwloc_obj_t cache = cpu;
    while (cache && !(hwloc_obj_type_is_dcache(cache->type) && cache->attr->cache.depth == level))
        cache = cache->parent;
    return cache && cache->attr->cache.size ? cache : NULL;
}

/* The least that any thread has of a cache level; 0 if there is no such level. */
static double cache_share_bytes(const GPtrArray *cpus, unsigned level)
{
    double least = INFINITY;
    for (guint i = 0; i < cpus->len; i++) {
        hwloc_obj_t cache = cache_above(cpus->pdata[i], level);
        unsigned sharers = 0;
        for (guint j = 0; j < cpus->len; j++)
            sharers += cache_above(cpus->pdata[j], level) == cache;
        least = fmin(least, cache ? (double)cache->attr->cache.size / sharers : 0);
    }
    return least;
}

static hwloc_obj_t hbm_near(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    for (hwloc_obj_t node = NULL; (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
        if (node->subtype && (strcmp(node->subtype, "HBM") == 0 || strcmp(node->subtype, "MCDRAM") == 0) &&
            hwloc_bitmap_isincluded(cpu->cpuset, node->cpuset))
            return node;
    return NULL;
}

/* Each thread touches its own buffer first, which puts the pages near it. */
static void allocate_buffer(unsigned member, void *data)
{
    struct bench *bench = data;
    hwloc_obj_t hbm = bench->in_hbm ? hbm_near(bench->topology, bench->cpus->pdata[member]) : NULL;
    void *buffer = hbm ? hwloc_alloc_membind(bench->topology, bench->bytes, hbm->nodeset, HWLOC_MEMBIND_BIND,
                                             HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT)
                       : hwloc_alloc(bench->topology, bench->bytes);
    if (buffer) {
        madvise(buffer, bench->bytes, MADV_HUGEPAGE);
        memset(buffer, 1, bench->bytes);
    }
    bench->buffers[member] = buffer;
}

/* Reads and write-backs travel on separate paths, so the roof is the most that any mix of them reaches. */
static void time_memory_kernels(struct bench *bench, enum roof roof)
{
    struct bandwidth *bandwidth = &bench->bandwidths[roof];
    bandwidth->tested_bytes = (double)bench->bytes * bench->cpus->len;
    double roof_gbs = 0;
    for (size_t i = 0; i < MEMORY_KERNELS; i++) {
        bench->memory = &kernels_for_memory()[i];
        /* Until a whole pass is done, the caches hold what the last kernel left, and owe other write-backs.
         */
        bench->repeats = 1;
        for (size_t done = 0; done < bench->bytes; done += bench->slice_bytes)
            run_trial(bench);
        double *best = bench->memory->writes ? &bandwidth->update : &bandwidth->load;
        double gbs = best_rate(bench, TRIALS_S) * (double)bench->slice_bytes * bench->memory->traffic;
        *best = fmax(*best, gbs);
        roof_gbs = fmax(roof_gbs, gbs);
    }
    repeats_add(&bandwidth->roof, roof_gbs);
}

static void add_memory_rows(GString *rows, const struct bench *bench)
{
    for (enum roof roof = ROOF_L1; roof <= ROOF_HBM; roof++) {
        const struct bandwidth *best = &bench->bandwidths[roof];
        unsigned threads = bench->cpus->len;
        if (best->tested_bytes == 0)
            continue;
        add_row(rows, roof_name(roof), "", threads, best->roof.best, "GB/s");
        add_row(rows, roof_name(roof), "_load", threads, best->load, "GB/s");
        add_row(rows, roof_name(roof), "_update", threads, best->update, "GB/s");
        add_row(rows, roof_name(roof), "_tested", threads, best->tested_bytes, "bytes");
    }
}

static bool measure_bandwidth(struct bench *bench, enum roof roof, double bytes, GError **error)
{
    g_autofree void **buffers = bench->buffers = g_new0(void *, bench->cpus->len);
    double slices = roof >= ROOF_DRAM ? ceil(bytes / SLICE_BYTES) : 1;
    bench->slice_bytes = (size_t)ceil(bytes / slices / KERNEL_BLOCK_BYTES) * KERNEL_BLOCK_BYTES;
    bench->bytes = bench->slice_bytes * (size_t)slices;
    bench->offset_bytes = 0;
    bench->in_hbm = roof == ROOF_HBM;
    crew_run(bench->crew, allocate_buffer, bench);
    bool complete = true;
    for (guint i = 0; i < bench->cpus->len; i++)
        complete &= buffers[i] != NULL;
    if (complete)
        time_memory_kernels(bench, roof);
    else
        g_set_error(error, PLATFORM_ERROR, 0, "cannot get %zu MiB for each thread to measure %s",
                    bench->bytes >> 20, roof_name(roof));
    for (guint i = 0; i < bench->cpus->len; i++)
        if (buffers[i])
            hwloc_free(bench->topology, buffers[i], bench->bytes);
    return complete;
}

/* Well inside the cache and well beyond the one before. A cache that is hardly larger than the one before
 * holds what that one evicts, so their sizes add up. */
static double bytes_to_test(double share_bytes, double nearer_bytes)
{
    if (nearer_bytes == 0)
        return share_bytes / 2;
    return share_bytes >= 4 * nearer_bytes ? fmin(share_bytes / 2, 4 * nearer_bytes)
                                           : nearer_bytes + share_bytes / 2;
}

static bool measure_memory(struct bench *bench, GError **error)
{
    double nearer_bytes = 0, cached_bytes = 0;
    for (unsigned level = 1; level <= PLATFORM_CACHE_LEVELS; level++) {
        double share_bytes = cache_share_bytes(bench->cpus, level);
        if (share_bytes == 0)
            continue;
        if (!measure_bandwidth(bench, ROOF_L1 + level - 1, bytes_to_test(share_bytes, nearer_bytes), error))
            return false;
        nearer_bytes = share_bytes;
        cached_bytes += share_bytes;
    }
    double physical_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double bytes = fmax(MEMORY_PER_CACHE * cached_bytes, MIN_MEMORY_BYTES / bench->cpus->len);
    bytes = fmin(bytes, MAX_MEMORY_SHARE * physical_bytes / bench->cpus->len);
    bool has_hbm = true;
    for (guint i = 0; i < bench->cpus->len; i++)
        has_hbm &= hbm_near(bench->topology, bench->cpus->pdata[i]) != NULL;
    return measure_bandwidth(bench, ROOF_DRAM, bytes, error) &&
           (!has_hbm || measure_bandwidth(bench, ROOF_HBM, bytes, error));
}

static bool passes_agree(const struct bench *bench, const struct compute_results *results)
{
    bool agree = true;
    for (size_t i = 0; i < results->count; i++)
        agree &= repeats_agree(&results->gflops[i]);
    for (enum roof roof = ROOF_L1; roof <= ROOF_HBM; roof++)
        agree &= repeats_agree(&bench->bandwidths[roof].roof);
    return agree;
}

/* Roofs are the best of all passes, so one quiet pass is enough if another bears it out. */
static bool run_passes(struct bench *bench, struct compute_results *results, const char **disturbance,
                       GError **error)
{
    bool had_quiet_pass = false;
    for (int pass = 0; pass < MIN_PASSES || (pass < MAX_PASSES && had_quiet_pass && *disturbance); pass++) {
        bench->pass = stretch_begin();
        time_compute_kernels(bench, results);
        if (!measure_memory(bench, error))
            return false;
        stretch_end(&bench->pass);
        *disturbance = stretch_disturbance(&bench->pass);
        had_quiet_pass |= !*disturbance;
        if (had_quiet_pass)
            *disturbance = passes_agree(bench, results) ? NULL : "repeats of the same kernel disagreed";
    }
    return true;
}

const char *measure_look_at_load(hwloc_topology_t topology, const GPtrArray *cpus)
{
    struct compute_kernel kernels[MAX_COMPUTE_KERNELS];
    kernels_for_compute(kernels);
    struct bench bench = {.crew = crew_create(topology, cpus, NULL), .cpus = cpus, .compute = kernels};
    if (!bench.crew)
        return NULL;
    const char *disturbance = "";
    for (int look = 0; look < LOOKS && disturbance; look++) {
        bench.pass = stretch_begin();
        best_rate(&bench, LOOK_S);
        stretch_end(&bench.pass);
        disturbance = stretch_disturbance(&bench.pass);
    }
    crew_destroy(bench.crew);
    return disturbance;
}

bool measure_roofs(hwloc_topology_t topology, const GPtrArray *cpus, GString *rows, GError **error)
{
    struct bench bench = {.topology = topology, .cpus = cpus, .spare_s = SPARE_S};
    bench.crew = crew_create(topology, cpus, error);
    if (!bench.crew)
        return false;
    struct compute_results results = {0};
    results.count = kernels_for_compute(results.kernels);
    const char *disturbance = NULL;
    bool measured = run_passes(&bench, &results, &disturbance, error);
    add_compute_rows(rows, &results, cpus->len);
    add_memory_rows(rows, &bench);
    if (!crew_is_pinned(bench.crew))
        g_printerr("spot-roofs: the threads could not be pinned, so the roofs may be too low\n");
    if (measured && disturbance) {
        add_row(rows, PLATFORM_DISTURBED, "", cpus->len, 1, "");
        g_printerr(
            "spot-roofs: %s, so the roofs for %u thread%s may be too low, and are marked as disturbed\n",
            disturbance, cpus->len, cpus->len == 1 ? "" : "s");
    }
    crew_destroy(bench.crew);
    return measured;
}

/* Inside a cgroup hwloc shows only a part of the node. */
static double cores_of_node(hwloc_topology_t topology)
{
    double cpus = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU),
           cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    return round(fmax((double)sysconf(_SC_NPROCESSORS_ONLN), cpus) * (cores > 0 ? cores / cpus : 1));
}

void measure_sizes(hwloc_topology_t topology, hwloc_obj_t cpu, GString *rows)
{
    add_row(rows, PLATFORM_CORES, "", 1, cores_of_node(topology), "");
    for (unsigned level = 1; level <= PLATFORM_CACHE_LEVELS; level++) {
        hwloc_obj_t cache = cache_above(cpu, level);
        if (!cache)
            continue;
        int cores = hwloc_get_nbobjs_inside_cpuset_by_type(topology, cache->cpuset, HWLOC_OBJ_CORE);
        add_row(rows, roof_name(ROOF_L1_SIZE + level - 1), "", MAX(cores, 1), (double)cache->attr->cache.size,
                "bytes");
    }
}

static void take_evenly(GPtrArray *chosen, const GPtrArray *cpus, guint count)
{
    count = MIN(count, cpus->len);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(chosen, cpus->pdata[(size_t)i * cpus->len / count]);
}

GPtrArray *measure_choose_cpus(hwloc_topology_t topology, unsigned threads)
{
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_PROCESS) != 0)
        hwloc_bitmap_fill(allowed);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    hwloc_obj_t last_core = NULL;
    for (hwloc_obj_t cpu = NULL;
         (cpu = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU, cpu));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
        g_ptr_array_add(core && core == last_core ? siblings : firsts, cpu);
        last_core = core;
    }
    hwloc_bitmap_free(allowed);
    GPtrArray *chosen = g_ptr_array_new();
    take_evenly(chosen, firsts, threads ? threads : firsts->len);
    take_evenly(chosen, siblings, threads ? threads - chosen->len : 0);
    return chosen;
}
