#include "analysis/model/timeline/run_part.h"

#include "analysis/base/slots.h"
#include "analysis/base/units.h"
#include "analysis/model/timeline/time_axis.h"
#include "profile/run_store.h"
#include "profile/spread.h"

/* What the timeline keeps under one rank and thread, and the rows of `threads` that it stands for. */
struct owner {
    uint64_t members, first_member;
    uint64_t cpu_ns, activity_ns[ACTIVITY_COUNT], traced_ns, tracing_ns;
};

struct cutting {
    const struct run *whole;
    struct run *part;
    struct time_axis axis;
    GHashTable *owners;
    GHashTable *in_region; /* bool, by path */
};

static bool has_sums(enum table_id table)
{
    for (const struct column_schema *column = table_schemas[table].columns; column->name; column++)
        if (column->rule == RULE_SUM || column->rule == RULE_MAX || column->rule == RULE_MIN)
            return true;
    return false;
}

// NOLINTNEXTLINE(readability-non-const-parameter): run_filter_rows() sets the type
static bool keep_none(G_GNUC_UNUSED uint64_t *row, G_GNUC_UNUSED void *data)
{
    return false;
}

static struct owner *owner_for(const struct cutting *cutting, uint64_t rank, uint64_t thread)
{
    return SLOT(cutting->owners, struct owner, cutting->whole->folded ? ALL_RANKS : rank, thread);
}

/* A thread's time is under its own number or in its pool. */
static void find_owners(const struct cutting *cutting, const struct threads_row *thread,
                        struct owner *both[2])
{
    both[0] = owner_for(cutting, thread->rank, thread->thread);
    both[1] =
        thread->thread ? owner_for(cutting, thread->rank, run_pool_of_thread(cutting->whole, thread)) : NULL;
}

/* A path on which a main thread was sampled inside a parallel region, or one below that. */
static bool is_in_region(const struct cutting *cutting, uint64_t path)
{
    const bool *known = FIND_SLOT(cutting->in_region, path);
    const struct paths_row *call = known || !path ? NULL : FIND_ROW(cutting->whole, paths, .path = path);
    if (!call)
        return known && *known;
    bool is_inside = is_in_region(cutting, call->parent);
    return *SLOT(cutting->in_region, bool, path) = is_inside;
}

static void add_time(const struct cutting *cutting, const struct timeline_times_row *row)
{
    struct owner *owner = owner_for(cutting, row->rank, row->thread);
    if (!owner->members || row->activity >= ACTIVITY_COUNT)
        return;
    if (row->time_ns || row->samples)
        ADD_ROW(cutting->part, samples, .rank = row->rank, .thread = owner->first_member, .code = row->code,
                .path = row->path, .activity = row->activity, .samples = row->samples,
                .time_ns = row->time_ns, .kernel_ns = row->kernel_ns);
    if (row->blocked_ns || row->preempted_ns)
        ADD_ROW(cutting->part, waits, .rank = row->rank, .thread = owner->first_member, .code = row->code,
                .path = row->path, .activity = row->activity, .blocked_ns = row->blocked_ns,
                .preempted_ns = row->preempted_ns);
    uint64_t wall_ns = row->time_ns + row->blocked_ns + row->preempted_ns;
    owner->activity_ns[row->activity] += wall_ns;
    owner->cpu_ns += row->time_ns;
    owner->traced_ns += row->traced_ns;
    owner->tracing_ns += row->code ? row->traced_ns : 0;
    if (row->thread == 0 && row->activity == ACTIVITY_WORK && is_in_region(cutting, row->path))
        ADD_ROW(cutting->part, openmp_regions, .rank = row->rank, .work_ns = wall_ns);
}

static void add_thread(const struct cutting *cutting, const struct threads_row *whole)
{
    struct threads_row row = {.rank = whole->rank,
                              .thread = whole->thread,
                              .role = whole->role,
                              .start = whole->start,
                              .cpus = whole->cpus};
    uint64_t tracing_ns = 0;
    struct owner *both[2];
    find_owners(cutting, whole, both);
    for (size_t i = 0; i < 2 && both[i]; i++) {
        tracing_ns += both[i]->tracing_ns / both[i]->members;
        row.cpu_ns += (both[i]->cpu_ns + both[i]->tracing_ns) / both[i]->members;
        row.traced_ns += both[i]->traced_ns / both[i]->members;
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            row.activity_ns[activity] += both[i]->activity_ns[activity] / both[i]->members;
    }
    /* Spinning is not on the timeline, so it keeps its share. */
    if (whole->spin_ns <= whole->cpu_ns && whole->cpu_ns)
        row.spin_ns = (uint64_t)((unsigned __int128)row.cpu_ns * whole->spin_ns / whole->cpu_ns);
    run_add_row(cutting->part, TABLE_threads, &row);
    if (tracing_ns)
        ADD_ROW(cutting->part, windows, .rank = row.rank, .thread = row.thread, .trace_ns = tracing_ns);
}

static bool cut_rank(uint64_t *cells, void *data)
{
    const struct cutting *cutting = data;
    struct ranks_row *rank = (struct ranks_row *)cells;
    const struct threads_row *main = FIND_ROW(cutting->part, threads, .rank = rank->rank);
    uint64_t life_ns = time_axis_life_ns(&cutting->axis, rank, cutting->axis.first, cutting->axis.end);
    uint64_t unrecorded_ns = rank->elapsed_ns - MIN(rank->recorded_ns, rank->elapsed_ns);
    uint64_t timed_ns = main ? main->traced_ns : 0;
    for (int activity = 0; main && activity < ACTIVITY_COUNT; activity++)
        timed_ns += main->activity_ns[activity];
    rank->start_ns = MAX(rank->start_ns, time_axis_edge_ns(&cutting->axis, cutting->axis.first));
    rank->elapsed_ns = life_ns;
    rank->recorded_ns = MIN(life_ns, MAX(timed_ns, life_ns - MIN(unrecorded_ns, life_ns)));
    rank->suspended_ns = rank->unprofiled_ns = rank->peak_memory_bytes = 0;
    return true;
}

static struct run *cut_run(const struct run *whole, struct time_axis axis)
{
    g_autoptr(GHashTable) owners = slots_create();
    g_autoptr(GHashTable) in_region = slots_create();
    struct cutting cutting = {whole, run_create(whole->id, whole->launch), axis, owners, in_region};
    run_add(cutting.part, whole);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (has_sums(table))
            run_filter_rows(cutting.part, table, keep_none, NULL);
    FOR_EACH_ROW (whole, threads, thread) {
        struct owner *both[2];
        find_owners(&cutting, thread, both);
        for (size_t i = 0; i < 2 && both[i]; i++)
            if (!both[i]->members++)
                both[i]->first_member = thread->thread;
    }
    FOR_EACH_ROW (whole, openmp_samples, sample)
        *SLOT(in_region, bool, sample->path) = sample->path != 0;
    FOR_EACH_ROW (whole, timeline_times, row) {
        size_t index = time_axis_find(&axis, row->interval);
        if (index >= axis.first && index < axis.end)
            add_time(&cutting, row);
    }
    FOR_EACH_ROW (whole, threads, thread)
        add_thread(&cutting, thread);
    run_filter_rows(cutting.part, TABLE_ranks, cut_rank, &cutting);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        run_sort_rows(cutting.part, table);
    return cutting.part;
}

struct report *run_part_report(struct report *whole, GError **error)
{
    if (!time_axis_is_limited(whole))
        return whole;
    const char *missing = time_axis_missing(whole);
    if (missing) {
        report_refuse_input(error, "--from and --to cannot be applied. %s", missing);
        return NULL;
    }
    struct time_axis axis = time_axis_of(whole->run);
    return time_axis_choose(&axis, whole, error) ? report_for_part(whole, cut_run(whole->run, axis)) : NULL;
}

static struct time_axis chosen_axis(const struct report *part)
{
    struct time_axis axis = time_axis_of(part->whole->run);
    time_axis_choose(&axis, part->whole, NULL);
    return axis;
}

struct part_limits run_part_limits(const struct report *part)
{
    struct time_axis axis = chosen_axis(part);
    return (struct part_limits){time_axis_edge_s(&axis, axis.first), time_axis_edge_s(&axis, axis.end)};
}

char *run_part_describe(const struct report *part)
{
    struct time_axis axis = chosen_axis(part);
    return g_strdup_printf("Only the part from %s to %s of the run's %s: --from and --to are rounded to the "
                           "timeline's intervals of %s.",
                           axis.first ? READABLE(time_axis_edge_s(&axis, axis.first), UNIT_SECONDS) : "0 s",
                           READABLE(time_axis_edge_s(&axis, axis.end), UNIT_SECONDS),
                           READABLE(time_axis_edge_s(&axis, axis.count), UNIT_SECONDS),
                           READABLE((double)axis.width_ns / 1e9, UNIT_SECONDS));
}
