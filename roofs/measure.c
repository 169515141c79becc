#include "roofs/measure.h"

#include "gauges/arch/kernels.h"
#include "roofs/bandwidths.h"
#include "roofs/node_shape.h"

#include <math.h>

/* The clock rate and the neighbours' load drift over seconds, so each kernel gets more than one chance.
 * A quiet machine gets more while its results disagree. */
#define MIN_PASSES 2
#define MAX_PASSES 4
/* A first look at the load lasts for many of the kernel's ticks. A job that has just ended may need a moment.
 */
#define LOOK_S 0.4
#define LOOKS 3

/* A kernel also bounds the roofs that allow more than it uses. */
static void raise_roofs(double *roofs, const struct compute_kernel *kernel, double gflops)
{
    enum roof lowest = kernel->is_vector ? ROOF_DP_VECTOR : ROOF_DP_SCALAR, highest = ROOF_DP_FMA;
    if (kernel->kind == COMPUTE_FUSED)
        lowest = ROOF_DP_FMA;
    if (kernel->kind == COMPUTE_DIVIDE) {
        lowest = kernel->is_vector ? ROOF_DP_VECTOR_DIVIDE : ROOF_DP_SCALAR_DIVIDE;
        highest = ROOF_DP_VECTOR_DIVIDE;
    }
    for (enum roof roof = lowest; roof <= highest; roof++) {
        double *value = &roofs[kernel->is_single ? roof_in_single(roof) : roof];
        *value = fmax(*value, gflops);
    }
}

struct roof_results {
    struct compute_kernel kernels[MAX_COMPUTE_KERNELS];
    struct quiet_repeats gflops[MAX_COMPUTE_KERNELS];
    size_t count;
    struct bandwidths bandwidths;
};

static void run_compute_kernel(const struct trial_job *job, G_GNUC_UNUSED unsigned member)
{
    ((const struct compute_kernel *)job->data)->run(job->repeats);
}

static double best_gflops(struct trials *trials, const struct compute_kernel *kernel, double trials_s)
{
    struct trial_job job = {run_compute_kernel, kernel, .may_repeat = true};
    return trials_best_rate(trials, &job, trials_s) * kernel->flops_per_repeat;
}

static void add_compute_rows(GString *rows, const struct roof_results *results, unsigned threads)
{
    double roofs[ROOF_L1] = {0};
    for (size_t i = 0; i < results->count; i++)
        raise_roofs(roofs, &results->kernels[i], results->gflops[i].best);
    for (int roof = 0; roof < ROOF_L1; roof++)
        platform_add_row(rows, roof_name(roof), "", threads, roofs[roof], "GFLOP/s");
    for (size_t i = 0; i < results->count; i++) {
        const struct compute_kernel *kernel = &results->kernels[i];
        if (kernel->kind == COMPUTE_FUSED || (kernel->kind == COMPUTE_PLAIN && kernel->is_vector))
            platform_add_row(rows, kernel->name, "", threads, results->gflops[i].best, "GFLOP/s");
    }
}

static bool passes_agree(const struct roof_results *results)
{
    bool agree = true;
    for (size_t i = 0; i < results->count; i++)
        agree &= quiet_repeats_agree(&results->gflops[i]);
    for (enum roof roof = ROOF_L1; roof <= ROOF_HBM; roof++)
        agree &= quiet_repeats_agree(&results->bandwidths.of[roof].roof);
    return agree;
}

/* Roofs are the best of all passes, so one quiet pass is enough if another bears it out. */
static bool run_passes(hwloc_topology_t topology, struct trials *trials, struct roof_results *results,
                       const char **disturbance, GError **error)
{
    bool had_quiet_pass = false;
    for (int pass = 0; pass < MIN_PASSES || (pass < MAX_PASSES && had_quiet_pass && *disturbance); pass++) {
        trials->pass = quiet_begin();
        for (size_t i = 0; i < results->count; i++)
            quiet_add_repeat(&results->gflops[i], best_gflops(trials, &results->kernels[i], TRIALS_S / 2));
        if (!bandwidths_measure(&results->bandwidths, topology, trials, error))
            return false;
        quiet_end(&trials->pass);
        *disturbance = quiet_disturbance(&trials->pass);
        had_quiet_pass |= !*disturbance;
        if (had_quiet_pass)
            *disturbance = passes_agree(results) ? NULL : "repeats of the same kernel disagreed";
    }
    return true;
}

const char *measure_look_at_load(hwloc_topology_t topology, const GPtrArray *cpus)
{
    struct compute_kernel kernels[MAX_COMPUTE_KERNELS];
    kernels_for_compute(kernels);
    struct trials trials = {.crew = crew_create(topology, cpus, NULL), .cpus = cpus};
    if (!trials.crew)
        return NULL;
    const char *disturbance = "";
    for (int look = 0; look < LOOKS && disturbance; look++) {
        trials.pass = quiet_begin();
        best_gflops(&trials, kernels, LOOK_S);
        quiet_end(&trials.pass);
        disturbance = quiet_disturbance(&trials.pass);
    }
    crew_destroy(trials.crew);
    return disturbance;
}

bool measure_roofs(hwloc_topology_t topology, const GPtrArray *cpus, GString *rows, GError **error)
{
    struct trials trials = {crew_create(topology, cpus, error), cpus, .spare_s = TRIALS_SPARE_S};
    if (!trials.crew)
        return false;
    struct roof_results results = {0};
    results.count = kernels_for_compute(results.kernels);
    const char *disturbance = NULL;
    bool measured = run_passes(topology, &trials, &results, &disturbance, error);
    add_compute_rows(rows, &results, cpus->len);
    bandwidths_add_rows(&results.bandwidths, cpus->len, rows);
    if (!crew_is_pinned(trials.crew))
        g_printerr("spot-roofs: the threads could not be pinned, so the roofs may be too low\n");
    if (measured && disturbance) {
        platform_add_row(rows, PLATFORM_DISTURBED, "", cpus->len, 1, "");
        g_printerr(
            "spot-roofs: %s, so the roofs for %u thread%s may be too low, and are marked as disturbed\n",
            disturbance, cpus->len, cpus->len == 1 ? "" : "s");
    }
    crew_destroy(trials.crew);
    return measured;
}

void measure_sizes(hwloc_topology_t topology, hwloc_obj_t cpu, GString *rows)
{
    platform_add_row(rows, PLATFORM_CORES, "", 1, node_shape_cores(topology), "");
    for (unsigned level = 1; level <= PLATFORM_CACHE_LEVELS; level++) {
        hwloc_obj_t cache = node_shape_cache(cpu, level);
        if (!cache)
            continue;
        int cores = hwloc_get_nbobjs_inside_cpuset_by_type(topology, cache->cpuset, HWLOC_OBJ_CORE);
        platform_add_row(rows, roof_name(ROOF_L1_SIZE + level - 1), "", MAX(cores, 1),
                         (double)cache->attr->cache.size, "bytes");
    }
}
