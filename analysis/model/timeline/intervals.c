#include "analysis/model/timeline/intervals.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/library_entries.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "analysis/model/timeline/flop_rates.h"
#include "profile/spread.h"

/* For the top function, time asleep counts this much, and time that any working function outweighs that much:
 * a thread that waits for another must not hide what that one does. */
#define BLOCKED_WEIGHT 0.5
#define IDLE_WEIGHT 1e-3

struct interval_builder {
    struct report *report;
    uint64_t rank;
    struct run_intervals *intervals;
    GHashTable *workers; /* enum thread_role, by rank and thread */
    GHashTable *places;  /* struct time_keys */
};

/* What follows from a row's code, path and activity. */
struct time_keys {
    const char *function;
    enum time_use use;
};

const char *interval_use_name(int use)
{
    static const char *const names[INTERVAL_USES] = {
        [USE_COMPUTE] = "Compute", [USE_MPI] = "MPI",       [USE_OPENMP_WAIT] = "OpenMP waiting",
        [USE_IO] = "I/O",          [USE_KERNEL] = "Kernel", [USE_BLOCKED] = "Blocked"};
    return names[use];
}

static bool is_of_rank(const struct interval_builder *builder, uint64_t rank)
{
    return builder->rank == EVERY_ID || builder->rank == rank;
}

static void find_workers(const struct interval_builder *builder)
{
    const struct report *report = builder->report;
    FOR_EACH_ROW (report->run, threads, thread) {
        if (!is_of_rank(builder, thread->rank) ||
            (report->thread == EVERY_ID ? !thread_works(report->run, thread)
                                        : report->thread != thread->thread))
            continue;
        uint64_t rank = report->run->folded ? ALL_RANKS : thread->rank;
        enum thread_pool pool = run_pool_of_thread(report->run, thread);
        *SLOT(builder->workers, uint64_t, rank, thread->thread) = thread->role;
        if (report->thread == EVERY_ID && thread->thread && pool != POOL_HELPERS)
            *SLOT(builder->workers, uint64_t, rank, pool) = thread->role;
    }
}

/* The call by which the program entered MPI says more than where MPI polls. The program's own functions may
 * have such names too. */
static char *mpi_call_at(const struct run *run, uint64_t code, uint64_t path)
{
    char *outermost = NULL;
    for (const struct paths_row *call; code || path;
         code = call ? call->code : 0, path = call ? call->parent : 0) {
        struct named_place place = place_of_code(run, code);
        char *name = place.module_kind == MODULE_MPI || place.module_kind == MODULE_SPOT
                         ? mpi_name_as_in_c(place.function)
                         : NULL;
        if (name) {
            g_free(outermost);
            outermost = name;
        }
        call = path ? FIND_ROW(run, paths, .path = path) : NULL;
    }
    return outermost;
}

static const char *function_at(struct report *report, const struct timeline_times_row *row, enum time_use use)
{
    struct io_call io = use == USE_IO ? io_call_at(report, row->code, row->path) : (struct io_call){0};
    struct named_place place = place_of_code(report->run, row->code);
    return io.site                            ? place_of_code(report->run, io.site).function
           : use == USE_OPENMP_WAIT           ? "(OpenMP wait)"
           : !row->code && !row->path         ? "(unattributed)"
           : place.module_kind == MODULE_SPOT ? "(spot)"
                                              : place.function;
}

static struct time_keys keys_of(const struct interval_builder *builder, const struct timeline_times_row *row)
{
    struct time_keys *keys = SLOT(builder->places, struct time_keys, row->code, row->path, row->activity);
    if (!keys->function) {
        keys->use = time_use_at(builder->report, row->code, row->path, row->activity);
        g_autofree char *name = NULL;
        if (keys->use == USE_MPI)
            name = mpi_call_at(builder->report->run, row->code, row->path);
        else if (keys->use == USE_COMPUTE && code_is_nameless_in_library(builder->report, row->code))
            name = nameless_describe(builder->report, row->code, row->path);
        keys->function = g_string_chunk_insert_const(
            builder->intervals->names, name ? name : function_at(builder->report, row, keys->use));
    }
    return *keys;
}

static double *figure_of(GHashTable *figures, const char *function)
{
    double *figure = g_hash_table_lookup(figures, function);
    if (!figure)
        g_hash_table_insert(figures, (void *)function, figure = g_new0(double, 1));
    return figure;
}

static void add_time(const struct interval_builder *builder, struct run_interval *interval,
                     const struct timeline_times_row *row, uint64_t role)
{
    struct time_keys keys = keys_of(builder, row);
    double traced_s = (double)row->traced_ns / 1e9, blocked_s = (double)row->blocked_ns / 1e9;
    double running_s = ((double)row->time_ns + (double)row->preempted_ns) / 1e9;
    /* A thread that sleeps through another's trace window has no place for that time. */
    *(row->code || row->path ? &running_s : &blocked_s) += traced_s;
    double kernel_s = keys.use == USE_COMPUTE ? (double)MIN(row->kernel_ns, row->time_ns) / 1e9 : 0;
    interval->uses_s[keys.use] += running_s - kernel_s;
    interval->uses_s[USE_KERNEL] += kernel_s;
    interval->uses_s[keys.use == USE_COMPUTE ? USE_BLOCKED : keys.use] += blocked_s;
    interval->traced_s += traced_s;
    interval->samples += (double)row->samples;

    /* Ticks in trace windows are not counted, but there was one at least. */
    *figure_of(builder->intervals->sightings, keys.function) +=
        row->blocked_ns ? INFINITY : fmax((double)row->samples, row->traced_ns > 0);

    double *weight_s = figure_of(interval->function_s, keys.function);
    bool is_idle = role == ROLE_OTHER && keys.use == USE_COMPUTE;
    /* Such as a worker's wait for its first region. */
    bool is_teams_wait = keys.use == USE_OPENMP_WAIT || (role == ROLE_OPENMP && !row->code && !row->path);
    *weight_s += (is_teams_wait ? IDLE_WEIGHT : 1) *
                 (running_s + blocked_s * (is_idle ? IDLE_WEIGHT : BLOCKED_WEIGHT));
    if (!interval->top_function ||
        *weight_s > *(double *)g_hash_table_lookup(interval->function_s, interval->top_function)) {
        interval->top_function = keys.function;
        interval->top_use = keys.use;
    }
}

static void add_times(const struct interval_builder *builder)
{
    const struct run *run = builder->report->run;
    struct run_intervals *intervals = builder->intervals;
    double kept_ns = 0, sampled_ns = 0;
    FOR_EACH_ROW (run, timeline_times, row) {
        size_t index =
            is_of_rank(builder, row->rank) ? time_axis_find(&intervals->axis, row->interval) : SIZE_MAX;
        if (index >= intervals->axis.count)
            continue;
        const uint64_t *role = FIND_SLOT(builder->workers, row->rank, row->thread);
        kept_ns += (double)row->time_ns;
        if (role)
            add_time(builder, &intervals->all[index], row, *role);
    }
    FOR_EACH_ROW (run, samples, sample)
        sampled_ns += is_of_rank(builder, sample->rank) ? (double)sample->time_ns : 0;
    intervals->lost_share = share_or_zero(sampled_ns - kept_ns, sampled_ns);
}

/* No time in an interval means none, unless recording may have stopped or a wait was never booked. */
static void mark_gaps(const struct interval_builder *builder)
{
    struct run_intervals *intervals = builder->intervals;
    bool may_have_gaps = report_facts(builder->report)->no_samples;
    FOR_EACH_ROW (builder->report->run, ranks, rank) {
        if (!is_of_rank(builder, rank->rank))
            continue;
        intervals->may_lack_waits |= rank->ending < ENDING_SIGNAL;
        may_have_gaps |= intervals->may_lack_waits ||
                         (double)rank->elapsed_ns - (double)rank->recorded_ns > NARROWEST_INTERVAL_NS;
    }
    for (struct run_interval *interval = intervals->all;
         may_have_gaps && interval < intervals->all + intervals->axis.count; interval++) {
        if (interval->top_function)
            continue;
        intervals->has_gaps = true;
        interval->traced_s = interval->samples = NAN;
        for (int use = 0; use < INTERVAL_USES; use++)
            interval->uses_s[use] = NAN;
    }
}

struct interval_readings {
    double amount, measured_s;
};

/* A rank's mean size, times the ranks that lived then. */
static void add_memory(const struct interval_builder *builder)
{
    const struct run *run = builder->report->run;
    struct run_intervals *intervals = builder->intervals;
    g_autoptr(GHashTable) sums = slots_create();
    FOR_EACH_ROW (run, timeline_memory, row) {
        size_t index = time_axis_find(&intervals->axis, row->interval);
        if (index >= intervals->axis.count || !is_of_rank(builder, row->rank))
            continue;
        struct interval_readings *sum = SLOT(sums, struct interval_readings, row->rank, index);
        sum->amount += (double)row->resident_kib_ms * 1024 / 1e3;
        sum->measured_s += (double)row->measured_us / 1e6;
        if (row->peak_bytes)
            intervals->all[index].peak_rank_bytes =
                fmax(intervals->all[index].peak_rank_bytes, (double)row->peak_bytes);
    }
    for (size_t index = 0; index < intervals->axis.count; index++) {
        struct run_interval *interval = &intervals->all[index];
        const struct interval_readings *folded = run->folded ? FIND_SLOT(sums, ALL_RANKS, index) : NULL;
        double byte_s = 0, unmeasured_s = 0, measured_s = 0;
        FOR_EACH_ROW (run, ranks, rank) {
            if (!is_of_rank(builder, rank->rank))
                continue;
            double life_s = (double)time_axis_life_ns(&intervals->axis, rank, index, index + 1) / 1e9;
            const struct interval_readings *sum = run->folded ? folded : FIND_SLOT(sums, rank->rank, index);
            *(sum ? &measured_s : &unmeasured_s) += life_s;
            byte_s += sum ? life_s * share_of(sum->amount, sum->measured_s) : 0;
        }
        if (measured_s > 0 && unmeasured_s == 0)
            interval->resident_bytes = byte_s / (interval->end_s - interval->start_s);
    }
}

/* Ranks of one node that differ in width each have the whole of its energy, so the fullest record counts. */
static double node_power_w(GHashTable *sums, uint64_t host, size_t index, uint64_t widest_ns)
{
    struct interval_readings best = {0};
    for (uint64_t width_ns = NARROWEST_INTERVAL_NS; width_ns <= widest_ns; width_ns *= 2) {
        const struct interval_readings *sum = FIND_SLOT(sums, host, index, width_ns);
        if (sum && sum->measured_s > best.measured_s)
            best = *sum;
    }
    return share_of(best.amount, best.measured_s);
}

/* Of all nodes, never of only some. */
static void add_power(const struct interval_builder *builder)
{
    const struct run *run = builder->report->run;
    struct run_intervals *intervals = builder->intervals;
    g_autoptr(GHashTable) sums = slots_create();
    g_autoptr(GHashTable) hosts = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) drawing = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH_ROW (run, timeline_energy, row) {
        struct interval_readings *sum =
            SLOT(sums, struct interval_readings, row->host, time_axis_find(&intervals->axis, row->interval),
                 interval_width_ns(row->interval));
        sum->amount += (double)row->energy_uj / 1e6;
        sum->measured_s += (double)row->measured_ns / 1e9;
        /* A counter that never moves measures nothing. */
        if (row->energy_uj)
            g_hash_table_add(drawing, (void *)&row->host);
    }
    FOR_EACH_ROW (run, ranks, rank) {
        if (!is_of_rank(builder, rank->rank) || !g_hash_table_add(hosts, (void *)&rank->host))
            continue;
        for (size_t index = 0; index < intervals->axis.count; index++)
            intervals->all[index].mean_w +=
                g_hash_table_contains(drawing, &rank->host)
                    ? node_power_w(sums, rank->host, index, intervals->axis.width_ns)
                    : NAN;
    }
}

struct run_intervals *intervals_create(struct report *report, uint64_t rank)
{
    struct run_intervals *intervals = g_new0(struct run_intervals, 1);
    intervals->axis = time_axis_of(report->run);
    time_axis_choose(&intervals->axis, report, NULL);
    intervals->sightings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    intervals->names = g_string_chunk_new(4096);
    for (size_t i = 0; i < intervals->axis.count; i++)
        intervals->all[i] =
            (struct run_interval){.start_s = time_axis_edge_s(&intervals->axis, i),
                                  .end_s = time_axis_edge_s(&intervals->axis, i + 1),
                                  .resident_bytes = NAN,
                                  .peak_rank_bytes = NAN,
                                  .function_s = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    g_autoptr(GHashTable) workers = slots_create();
    g_autoptr(GHashTable) places = slots_create();
    const struct interval_builder builder = {report, rank, intervals, workers, places};
    find_workers(&builder);
    add_times(&builder);
    mark_gaps(&builder);
    add_memory(&builder);
    add_power(&builder);
    flop_rates_apply(report, rank, intervals);
    return intervals;
}

void intervals_destroy(struct run_intervals *intervals)
{
    for (size_t i = 0; i < intervals->axis.count; i++)
        g_hash_table_unref(intervals->all[i].function_s);
    g_hash_table_unref(intervals->sightings);
    g_string_chunk_free(intervals->names);
    g_free(intervals);
}

static void *build(struct report *report)
{
    return intervals_create(report, report->rank);
}

const struct run_intervals *report_intervals(struct report *report)
{
    static const struct model_kind kind = {.build = build, .destroy = (GDestroyNotify)intervals_destroy};
    return report_model(report, &kind);
}
