#include "analysis/base/numbers.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/roofline/roofline.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/placement.h"
#include "common/arrays.h"

/* A thread with less than this share of the busiest one's time in a point does not count as running it. */
#define MIN_THREAD_SHARE 0.1
/* Code with less of both the time and the FLOPs is left out. */
#define MIN_POINT_SHARE 0.001
#define MINOR_LOOP_SHARE 0.1

/* The rank and thread of a run of samples, and their time in one point. */
struct thread_seconds {
    uint64_t rank, thread;
    double seconds;
};

struct point_gathering {
    GPtrArray *points;
    GHashTable *by_loop, *by_function;
    GHashTable *thread_times; /* point to GArray of struct thread_seconds */
};

enum precision work_precision(const struct code_work *work)
{
    enum precision most = PRECISION_NONE;
    for (enum precision each = PRECISION_HALF; each < PRECISIONS; each++)
        if (work->flops_by_precision[each] > (most ? work->flops_by_precision[most] : 0))
            most = each;
    return most;
}

bool work_is_single(const struct code_work *work)
{
    enum precision precision = work_precision(work);
    return precision == PRECISION_SINGLE || precision == PRECISION_HALF;
}

static void destroy_point(void *pointer)
{
    struct roofline_point *point = pointer;
    g_ptr_array_unref(point->groups);
    g_free(point);
}

static struct roofline_point *add_point(struct point_gathering *gathering, enum point_scope scope,
                                        const struct program_loop *loop)
{
    struct roofline_point *point = g_new0(struct roofline_point, 1);
    *point = (struct roofline_point){.scope = scope, .loop = loop, .groups = g_ptr_array_new()};
    g_ptr_array_add(gathering->points, point);
    g_hash_table_insert(gathering->thread_times, point,
                        g_array_new(false, false, sizeof(struct thread_seconds)));
    return point;
}

static void add_loop(struct roofline_point *point, const struct program_loop *loop)
{
    /* Loops come by falling time. The few counts of a cold one do not weaken the sum. */
    enum basis basis = point->work.basis;
    bool is_minor = loop->work.instructions < MINOR_LOOP_SHARE * point->work.instructions;
    work_add(&point->work, &loop->work);
    if (is_minor && basis != BASIS_EXACT)
        point->work.basis = basis;
    FOR_EACH_IN (loop->groups, struct access_group, group)
        g_ptr_array_add(point->groups, group);
}

static void gather_loops(struct point_gathering *gathering, const struct memory *memory)
{
    struct roofline_point *program = add_point(gathering, SCOPE_PROGRAM, NULL);
    FOR_EACH_IN (memory->loops, struct program_loop, loop) {
        struct roofline_point *function = g_hash_table_lookup(gathering->by_function, &loop->function);
        if (!function) {
            function = add_point(gathering, SCOPE_FUNCTION, loop);
            g_hash_table_insert(gathering->by_function, &loop->function, function);
        }
        add_loop(program, loop);
        add_loop(function, loop);
        if (loop->is_loop) {
            struct roofline_point *own = add_point(gathering, SCOPE_LOOP, loop);
            g_hash_table_insert(gathering->by_loop, loop, own);
            add_loop(own, loop);
        }
    }
    program->work = memory->work;
    program->work.basis = basis_worst(memory->work.basis, memory->flops_basis);
}

/* Rows are sorted by rank and thread, so a thread's samples follow one another. */
static void add_sample(const struct point_gathering *gathering, const struct roofline_point *point,
                       const struct samples_row *sample)
{
    GArray *times = point ? g_hash_table_lookup(gathering->thread_times, point) : NULL;
    if (!times)
        return;
    struct thread_seconds *last =
        times->len ? &g_array_index(times, struct thread_seconds, times->len - 1) : NULL;
    struct thread_seconds time = {sample->rank, sample->thread, sample->time_ns / 1e9};
    if (last && last->rank == time.rank && last->thread == time.thread)
        last->seconds += time.seconds;
    else
        g_array_append_val(times, time);
}

static void gather_samples(const struct point_gathering *gathering, struct report *report)
{
    FOR_EACH_ROW (report->run, samples, sample) {
        if (sample->activity != ACTIVITY_WORK || !report_keeps(report, sample->rank, sample->thread))
            continue;
        add_sample(gathering, gathering->points->pdata[0], sample);
        const struct program_loop *loop = memory_loop_of_code(report_memory(report), sample->code);
        if (!loop)
            continue;
        add_sample(gathering, g_hash_table_lookup(gathering->by_function, &loop->function), sample);
        add_sample(gathering, g_hash_table_lookup(gathering->by_loop, loop), sample);
    }
}

/* A set of rows of the table threads. */
static GHashTable *find_runners(const struct run *run, const GArray *times)
{
    double busiest_s = 0;
    FOR_EACH_ELEMENT (times, struct thread_seconds, time)
        busiest_s = fmax(busiest_s, time->seconds);
    GHashTable *runners = g_hash_table_new(NULL, NULL);
    FOR_EACH_ELEMENT (times, const struct thread_seconds, time)
        if (time->seconds >= MIN_THREAD_SHARE * busiest_s)
            g_hash_table_add(runners,
                             (void *)FIND_ROW(run, threads, .rank = time->rank, .thread = time->thread));
    return runners;
}

/* Threads that take turns on a CPU are no faster than one, and a core's hardware threads share its roofs. */
static void count_threads(struct roofline_point *point, struct report *report, const GArray *times)
{
    g_autoptr(GHashTable) runners = report->run->folded ? NULL : find_runners(report->run, times);
    double working = (double)report_facts(report)->cores;
    double threads = runners ? fmin(g_hash_table_size(runners), working) : working;
    struct surplus surplus = placement_surplus(report, runners);
    point->threads = fmax(threads - surplus.over_cpus, 1);
    point->cores = fmax(threads - surplus.over_cores, 1);
}

/* The samples leave trace windows out, so the FLOPs that ran inside those have no time to go with. */
static void measure_rate(struct roofline_point *point, struct report *report, const GArray *times)
{
    const struct code_work *work = &point->work;
    const struct run_facts *facts = report_facts(report);
    count_threads(point, report, times);
    double touches = work->accesses + work->prefetches;
    double timed_share = touches > 0 ? 1 - work->traced / touches : 1;
    bool is_timed = facts->mode != MODE_FULL && work->time_s > 0 && timed_share > 0;
    point->gflops = is_timed ? work->flops * timed_share / (work->time_s / point->threads) / 1e9 : NAN;
    point->basis =
        is_timed ? basis_worst(work->basis, report_time_basis(report, work->samples)) : work->basis;
}

static int by_scope_and_time(const void *a, const void *b)
{
    const struct roofline_point *first = a, *second = b;
    if (first->scope != second->scope)
        return (int)first->scope - (int)second->scope;
    int order = compare_falling(first->work.time_s, second->work.time_s);
    return order ? order : compare_falling(first->work.flops, second->work.flops);
}

static void *build(struct report *report)
{
    const struct memory *memory = report_memory(report);
    GPtrArray *points = g_ptr_array_new_with_free_func(destroy_point);
    if (memory->no_counts)
        return points;
    g_autoptr(GHashTable) by_loop = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) by_function = g_hash_table_new(g_int64_hash, g_int64_equal);
    g_autoptr(GHashTable) thread_times =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    struct point_gathering gathering = {points, by_loop, by_function, thread_times};
    gather_loops(&gathering, memory);
    gather_samples(&gathering, report);
    for (guint i = points->len; i-- > 0;) {
        struct roofline_point *point = points->pdata[i];
        if (i == 0 || point->work.time_s > MIN_POINT_SHARE * memory->work.time_s ||
            point->work.flops > MIN_POINT_SHARE * memory->work.flops)
            measure_rate(point, report, g_hash_table_lookup(thread_times, point));
        else
            g_ptr_array_remove_index_fast(points, i);
    }
    sort_items(points, by_scope_and_time);
    return points;
}

const GPtrArray *roofline_points(struct report *report)
{
    static const struct model_kind kind = {build, (GDestroyNotify)g_ptr_array_unref};
    return report_model(report, &kind);
}
