#include "analysis/model/calls/region_times.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/time_use.h"
#include "analysis/model/run/kernel_labels.h"
#include "profile/named_region_tree.h"

#include <math.h>

/* What samples and waits say of one row of named_region_times. */
struct sampled_ns {
    double mpi, mpi_io; /* on and off the CPU */
    double cpu, cpu_io; /* these three outside MPI */
    double off_cpu_io;
};

char *region_name_of(const struct run *run, uint64_t region)
{
    const struct named_regions_row *row = FIND_ROW(run, named_regions, .region = region);
    if (!row || row->kind == NAMED_OTHERS)
        return g_strdup("(other regions)");
    const char *name = run_text(run, row->name);
    char *type = row->kind == NAMED_KOKKOS_KERNEL ? kernel_label_demangle(name) : NULL;
    return type ? type : g_strdup(*name ? name : "(unnamed)");
}

static struct sampled_ns *sum_samples(struct report *report)
{
    const struct run *run = report->run;
    struct sampled_ns *all = g_new0(struct sampled_ns, ROW_COUNT(run, named_region_times) + 1);
    FOR_EACH_ROW (run, named_region_samples, sample) {
        const struct named_region_times_row *row = run_find_row(run, TABLE_named_region_times, sample);
        if (!row || !report_keeps(report, row->rank, row->thread))
            continue;
        struct sampled_ns *sums = &all[row - ROWS(run, named_region_times)];
        double cpu_ns = (double)sample->cpu_ns, off_cpu_ns = (double)sample->off_cpu_ns;
        bool is_io = time_use_at(report, sample->code, sample->path, sample->activity) == USE_IO;
        if (sample->activity == ACTIVITY_MPI || sample->activity == ACTIVITY_MPI_SETUP) {
            sums->mpi += cpu_ns + off_cpu_ns;
            sums->mpi_io += is_io ? cpu_ns + off_cpu_ns : 0;
        } else {
            sums->cpu += cpu_ns;
            sums->cpu_io += is_io ? cpu_ns : 0;
            sums->off_cpu_io += is_io ? off_cpu_ns : 0;
        }
    }
    return all;
}

/* The clock tells time in MPI, and samples tell how much of that and of the rest was I/O. Trace windows have
 * no samples, and are taken to be like the CPU time beside them. A sample weighs a whole tick, which may be
 * more than the region took. */
static struct region_time own_time(const struct named_region_times_row *row, const struct sampled_ns *sampled)
{
    double self_ns = (double)row->self_ns, in_mpi_ns = fmin((double)row->mpi_ns, self_ns);
    double mpi_io_ns = sampled->mpi > 0 ? in_mpi_ns * (sampled->mpi_io / sampled->mpi) : 0;
    double traced_io_ns = sampled->cpu > 0 ? (double)row->traced_ns * sampled->cpu_io / sampled->cpu : 0;
    double other_io_ns = fmin(sampled->cpu_io + sampled->off_cpu_io + traced_io_ns, self_ns - in_mpi_ns);
    return (struct region_time){.time_s = self_ns / 1e9,
                                .mpi_s = (in_mpi_ns - mpi_io_ns) / 1e9,
                                .io_s = (mpi_io_ns + other_io_ns) / 1e9,
                                .traced_s = (double)row->traced_ns / 1e9};
}

static guint hash_time(const void *data)
{
    const struct region_time *time = data;
    return (guint)id_mix(id_mix(time->rank, time->thread), time->region);
}

static gboolean are_same(const void *left, const void *right)
{
    const struct region_time *a = left, *b = right;
    return a->rank == b->rank && a->thread == b->thread && a->region == b->region;
}

static void destroy_time(void *data)
{
    g_ptr_array_unref(((struct region_time *)data)->children);
    g_free(data);
}

static struct region_time *time_at(const struct region_times *times, struct region_time key)
{
    struct region_time *time = g_hash_table_lookup(times->all, &key);
    if (!time) {
        key.children = g_ptr_array_new();
        time = g_new(struct region_time, 1);
        *time = key;
        g_hash_table_add(times->all, time);
    }
    return time;
}

static void add_row(const struct region_times *times, const struct run *run, enum split by,
                    const struct named_region_times_row *row, struct region_time own)
{
    FOR_EACH_REGION_AROUND (run, row, region) {
        struct region_time *time =
            time_at(times, (struct region_time){.rank = by ? row->rank : 0,
                                                .thread = by == SPLIT_THREAD ? row->thread : 0,
                                                .region = region});
        time->calls += region == row->region ? (double)row->calls : 0;
        time->self_s += region == row->region ? own.time_s : 0;
        time->time_s += own.time_s;
        time->mpi_s += own.mpi_s;
        time->io_s += own.io_s;
        time->traced_s += own.traced_s;
    }
}

static int compare_times(const void *left, const void *right)
{
    const struct region_time *a = left, *b = right;
    int order = compare_integers(a->rank, b->rank);
    order = order ? order : compare_integers(a->thread, b->thread);
    order = order ? order : compare_falling(a->time_s, b->time_s);
    return order ? order : compare_integers(a->region, b->region);
}

static GPtrArray *siblings_of(const struct region_times *times, const struct run *run, struct region_time key)
{
    while ((key.region = named_region_outer(run, key.region, 0))) {
        const struct region_time *parent = g_hash_table_lookup(times->all, &key);
        if (parent)
            return parent->children;
    }
    return times->roots;
}

struct region_times *region_times_create(struct report *report, enum split by)
{
    const struct run *run = report->run;
    struct region_times *times = g_new(struct region_times, 1);
    *times = (struct region_times){g_ptr_array_new(),
                                   g_hash_table_new_full(hash_time, are_same, destroy_time, NULL)};
    g_autofree struct sampled_ns *sampled = sum_samples(report);
    FOR_EACH_ROW (run, named_region_times, row)
        if ((row->calls || row->self_ns) && report_keeps(report, row->rank, row->thread))
            add_row(times, run, by, row, own_time(row, &sampled[row - ROWS(run, named_region_times)]));
    g_autoptr(GList) list = g_list_sort(g_hash_table_get_keys(times->all), compare_times);
    for (const GList *item = list; item; item = item->next)
        g_ptr_array_add(siblings_of(times, run, *(struct region_time *)item->data), item->data);
    return times;
}

void region_times_destroy(struct region_times *times)
{
    g_ptr_array_unref(times->roots);
    g_hash_table_unref(times->all);
    g_free(times);
}
