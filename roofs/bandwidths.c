#include "roofs/bandwidths.h"

#include "gauges/gauge.h"
#include "roofs/node_shape.h"

#include <math.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A trial takes one slice of a large buffer, and the next trial the next slice. */
#define SLICE_BYTES ((size_t)32 << 20)

/* Memory is measured on this many times the caches, of which a clever policy could keep a part. */
#define MEMORY_PER_CACHE 8
#define MIN_MEMORY_BYTES (512.0 * 1024 * 1024)
#define MAX_MEMORY_SHARE 0.25

struct memory_bench {
    struct bandwidths *bandwidths;
    hwloc_topology_t topology;
    struct trials *trials;
    const GPtrArray *cpus;

    /* The level in hand. */
    const struct memory_kernel *kernel;
    void **buffers;
    size_t bytes, slice_bytes; /* of each buffer */
    bool in_hbm;
};

static void run_memory_kernel(const struct trial_job *job, unsigned member)
{
    const struct memory_bench *bench = job->data;
    size_t offset_bytes = job->trials_done * bench->slice_bytes % bench->bytes;
    bench->kernel->run((char *)bench->buffers[member] + offset_bytes, bench->slice_bytes, job->repeats);
}

/* Each thread touches its own buffer first, which puts the pages near it. */
static void allocate_buffer(unsigned member, void *data)
{
    struct memory_bench *bench = data;
    hwloc_obj_t hbm = bench->in_hbm ? node_shape_hbm(bench->topology, bench->cpus->pdata[member]) : NULL;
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
static void time_memory_kernels(struct memory_bench *bench, enum roof roof)
{
    struct bandwidth *bandwidth = &bench->bandwidths->of[roof];
    bandwidth->tested_bytes = (double)bench->bytes * bench->cpus->len;
    double roof_gbs = 0;
    /* A slice that was repeated would come from the cache. */
    struct trial_job job = {run_memory_kernel, bench, .may_repeat = bench->slice_bytes == bench->bytes};
    for (size_t i = 0; i < MEMORY_KERNELS; i++) {
        bench->kernel = &kernels_for_memory()[i];
        /* Until a whole pass is done, the caches hold what the last kernel left, and owe other write-backs.
         */
        job.repeats = 1;
        for (size_t done = 0; done < bench->bytes; done += bench->slice_bytes)
            trials_run_once(bench->trials, &job);
        double *best = bench->kernel->writes ? &bandwidth->update : &bandwidth->load;
        double gbs = trials_best_rate(bench->trials, &job, TRIALS_S) * (double)bench->slice_bytes *
                     bench->kernel->traffic;
        *best = fmax(*best, gbs);
        roof_gbs = fmax(roof_gbs, gbs);
    }
    quiet_add_repeat(&bandwidth->roof, roof_gbs);
}

static bool measure_bandwidth(struct memory_bench *bench, enum roof roof, double bytes, GError **error)
{
    g_autofree void **buffers = bench->buffers = g_new0(void *, bench->cpus->len);
    double slices = roof >= ROOF_DRAM ? ceil(bytes / SLICE_BYTES) : 1;
    bench->slice_bytes = (size_t)ceil(bytes / slices / KERNEL_BLOCK_BYTES) * KERNEL_BLOCK_BYTES;
    bench->bytes = bench->slice_bytes * (size_t)slices;
    bench->in_hbm = roof == ROOF_HBM;
    crew_run(bench->trials->crew, allocate_buffer, bench);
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

double bandwidths_memory_bytes(double cached_bytes, unsigned threads)
{
    double physical_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double bytes = fmax(MEMORY_PER_CACHE * cached_bytes, MIN_MEMORY_BYTES / threads);
    return fmin(bytes, MAX_MEMORY_SHARE * physical_bytes / threads);
}

bool bandwidths_measure(struct bandwidths *bandwidths, hwloc_topology_t topology, struct trials *trials,
                        GError **error)
{
    struct memory_bench *bench = &(struct memory_bench){bandwidths, topology, trials, .cpus = trials->cpus};
    double nearer_bytes = 0, cached_bytes = 0;
    for (unsigned level = 1; level <= PLATFORM_CACHE_LEVELS; level++) {
        double share_bytes = node_shape_cache_share_bytes(bench->cpus, level);
        if (share_bytes == 0)
            continue;
        if (!measure_bandwidth(bench, ROOF_L1 + level - 1, gauge_bytes_to_test(share_bytes, nearer_bytes),
                               error))
            return false;
        nearer_bytes = share_bytes;
        cached_bytes += share_bytes;
    }
    double bytes = bandwidths_memory_bytes(cached_bytes, bench->cpus->len);
    bool has_hbm = true;
    for (guint i = 0; i < bench->cpus->len; i++)
        has_hbm &= node_shape_hbm(bench->topology, bench->cpus->pdata[i]) != NULL;
    return measure_bandwidth(bench, ROOF_DRAM, bytes, error) &&
           (!has_hbm || measure_bandwidth(bench, ROOF_HBM, bytes, error));
}

void bandwidths_add_rows(const struct bandwidths *bandwidths, unsigned threads, GString *rows)
{
    for (enum roof roof = ROOF_L1; roof <= ROOF_HBM; roof++) {
        const struct bandwidth *best = &bandwidths->of[roof];
        if (best->tested_bytes == 0)
            continue;
        platform_add_row(rows, roof_name(roof), "", threads, best->roof.best, "GB/s");
        platform_add_row(rows, roof_name(roof), "_load", threads, best->load, "GB/s");
        platform_add_row(rows, roof_name(roof), "_update", threads, best->update, "GB/s");
        platform_add_row(rows, roof_name(roof), "_tested", threads, best->tested_bytes, "bytes");
    }
}
