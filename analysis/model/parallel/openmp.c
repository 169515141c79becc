#include "analysis/model/parallel/openmp.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/parallel/openmp_parts.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/site_copies.h"

const char *openmp_construct_name(enum construct_kind kind)
{
    static const char *const names[CONSTRUCT_KIND_COUNT] = {
        [CONSTRUCT_OTHER] = "other",
        [CONSTRUCT_BARRIER] = "barrier",
        [CONSTRUCT_REGION_END] = "region end",
        [CONSTRUCT_LOOP] = "loop",
        [CONSTRUCT_SECTIONS] = "sections",
        [CONSTRUCT_SINGLE] = "single",
        [CONSTRUCT_LOCK] = "lock",
        [CONSTRUCT_CRITICAL] = "critical",
        [CONSTRUCT_ATOMIC] = "atomic",
        [CONSTRUCT_ORDERED] = "ordered",
        [CONSTRUCT_TASK] = "task",
        [CONSTRUCT_TASKWAIT] = "taskwait",
    };
    return names[kind];
}

/* What a construct adds to its region. */
static void add_waits(struct openmp_figures *sum, const struct openmp_figures *figures)
{
    sum->barriers += figures->barriers;
    sum->barrier_s += figures->barrier_s;
    sum->imbalance_s += figures->imbalance_s;
    sum->steady_s += figures->steady_s;
    sum->single_s += figures->single_s;
    sum->mpi_wait_s += figures->mpi_wait_s;
    sum->lock_s += figures->lock_s;
    sum->tasks += figures->tasks;
    sum->chunks += figures->chunks;
}

void openmp_add_figures(struct openmp_figures *sum, const struct openmp_figures *figures)
{
    sum->calls += figures->calls;
    sum->entries += figures->entries;
    sum->threads = fmax(sum->threads, figures->threads);
    sum->wall_s += figures->wall_s;
    sum->time_s += figures->time_s;
    sum->work_s += figures->work_s;
    sum->wait_s += figures->wait_s;
    add_waits(sum, figures);
}

GArray *openmp_sum_parts(const GArray *parts, unsigned keys)
{
    GArray *sums = g_array_new(false, false, sizeof(struct openmp_part));
    g_autoptr(GHashTable) numbers = slots_create();
    FOR_EACH_PART (parts, part) {
        guint *number = SLOT(numbers, guint, part->region, keys & KEEP_RANK ? part->rank : 0,
                             keys & KEEP_THREAD ? part->thread : 0, keys & KEEP_CONSTRUCT ? part->code : 0,
                             keys & KEEP_CONSTRUCT ? part->kind : 0);
        if (*number) {
            struct openmp_part *sum = &g_array_index(sums, struct openmp_part, *number - 1);
            openmp_add_figures(&sum->figures, &part->figures);
            sum->parent = MAX(sum->parent, part->parent);
        } else {
            g_array_append_val(sums, *part);
            *number = sums->len;
        }
    }
    return sums;
}

static GArray *keep_chosen(const struct report *report, GArray *parts)
{
    GArray *kept = g_array_new(false, false, sizeof(struct openmp_part));
    FOR_EACH_PART (parts, part)
        if (report_keeps(report, part->rank, part->thread))
            g_array_append_val(kept, *part);
    return kept;
}

/* Gives each thread's part in a region the waits of its constructs. */
static GArray *join_parts(GArray *region_parts, const GArray *construct_parts)
{
    FOR_EACH_PART (construct_parts, construct) {
        struct openmp_part part = {.rank = construct->rank, .thread = construct->thread};
        part.region = part.code = construct->region;
        add_waits(&part.figures, &construct->figures);
        g_array_append_val(region_parts, part);
    }
    return openmp_sum_parts(region_parts, KEEP_RANK | KEEP_THREAD);
}

static void destroy_region(void *pointer)
{
    struct openmp_region *region = pointer;
    g_array_unref(region->constructs);
    g_free(region->label);
    g_free(region);
}

static int compare_largest_first(double a, double b, uint64_t code_a, uint64_t code_b)
{
    return a != b ? compare_falling(a, b) : compare_integers(code_a, code_b);
}

static int by_time(const void *a, const void *b)
{
    const struct openmp_part *first = a, *second = b;
    return compare_largest_first(first->figures.time_s, second->figures.time_s, first->code, second->code);
}

static int by_wait(const void *a, const void *b)
{
    const struct openmp_part *first = a, *second = b;
    return compare_largest_first(first->figures.wait_s, second->figures.wait_s, first->code, second->code);
}

/* Labels come from all ranks and threads, so that they do not change with the options. */
static void list_regions(struct openmp_model *model, const GArray *all_parts)
{
    g_autoptr(GArray) sums = openmp_sum_parts(all_parts, 0);
    g_array_sort(sums, by_time);
    unsigned number = 0;
    FOR_EACH_PART (sums, sum) {
        struct openmp_region *region = g_new0(struct openmp_region, 1);
        region->code = sum->region;
        region->parent = sum->parent;
        region->label = sum->region ? g_strdup_printf("R%u", ++number) : g_strdup("none");
        region->constructs = g_array_new(false, false, sizeof(struct openmp_part));
        g_ptr_array_add(model->regions, region);
        g_hash_table_insert(model->by_code, &region->code, region);
    }
}

const struct openmp_region *openmp_find_region(const struct openmp_model *model, uint64_t code)
{
    return g_hash_table_lookup(model->by_code, &code);
}

static const char *symbol_at(const struct run *run, uint64_t code)
{
    const struct functions_row *function =
        FIND_ROW(run, functions, .function = place_of_code(run, code).function_id);
    return function ? run_text(run, function->symbol) : "";
}

static bool has_telling_name(const struct run *run, uint64_t code)
{
    const char *symbol = symbol_at(run, code);
    return *symbol && *symbol != '.';
}

struct named_place openmp_place(struct report *report, uint64_t region, uint64_t code)
{
    const struct run *run = report->run;
    const struct openmp_model *model = openmp_model(report);
    struct named_place place = place_of_code(run, code);
    const struct openmp_region *around = openmp_find_region(model, region);
    bool is_body =
        *symbol_at(run, code) == '.' || place.function_id == place_of_code(run, region).function_id;
    if (has_telling_name(run, code) || !is_body || !around)
        return place;
    /* A nested region is opened by a body that has no name either. */
    const struct openmp_region *outer = around->parent ? openmp_find_region(model, around->parent) : NULL;
    if (has_telling_name(run, around->caller))
        place.function = place_of_code(run, around->caller).function;
    else if (outer && has_telling_name(run, outer->caller))
        place.function = place_of_code(run, outer->caller).function;
    return place;
}

static void find_callers(struct openmp_model *model, struct report *report)
{
    FOR_EACH_ROW (report->run, openmp_regions, row) {
        uint64_t code = site_copies_first(report, row->region);
        struct openmp_region *region = g_hash_table_lookup(model->by_code, &code);
        if (region)
            region->caller = MAX(region->caller, row->caller);
    }
}

static void fill_regions(struct openmp_model *model)
{
    FOR_EACH_PART (model->region_parts, part) {
        struct openmp_region *region = g_hash_table_lookup(model->by_code, &part->region);
        openmp_add_figures(&region->figures, &part->figures);
        model->threads = fmax(model->threads, part->figures.threads);
    }
    g_autoptr(GArray) constructs = openmp_sum_parts(model->construct_parts, KEEP_CONSTRUCT);
    g_array_sort(constructs, by_wait);
    FOR_EACH_PART (constructs, construct)
        g_array_append_val(openmp_find_region(model, construct->region)->constructs, *construct);
}

/* A second of one thread is a second of its team's, divided by the team; and teams nested in another run side
 * by side. */
static void weigh_regions(struct openmp_model *model, double cores_per_rank)
{
    FOR_EACH_IN (model->regions, struct openmp_region, region) {
        const struct openmp_figures *figures = &region->figures;
        double team = figures->wall_s > 0 ? figures->time_s / figures->wall_s : cores_per_rank;
        const struct openmp_region *parent =
            region->parent ? openmp_find_region(model, region->parent) : NULL;
        double side_by_side = parent ? fmax(parent->figures.threads, 1) : 1;
        if (model->main_s > 0 && team > 0)
            region->share_per_s = 1 / (team * side_by_side * model->main_s);
    }
}

static double serial_time_s(struct report *report)
{
    const GArray *ranks = report_efficiency(report)->ranks;
    double serial_s = 0;
    FOR_EACH_ELEMENT (ranks, const struct rank_time, rank)
        serial_s += report_keeps_rank(report, rank->row->rank) ? rank->serial_s : 0;
    FOR_EACH_ROW (report->run, openmp_regions, row)
        if (!row->parent && row->thread == 0 && report_keeps_rank(report, row->rank))
            serial_s += row->alone_ns / 1e9;
    return serial_s;
}

static void measure_threads(struct openmp_model *model, struct report *report)
{
    double work_s = 0, preempted_s = 0;
    FOR_EACH_ROW (report->run, threads, thread) {
        if (!report_keeps_rank(report, thread->rank) || !thread_works(report->run, thread))
            continue;
        work_s += thread->activity_ns[ACTIVITY_WORK] / 1e9;
        if (thread->role != ROLE_MAIN)
            continue;
        for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
            model->main_s += thread->activity_ns[activity] / 1e9;
    }
    FOR_EACH_ROW (report->run, waits, wait)
        if (wait->activity == ACTIVITY_WORK && report_keeps_rank(report, wait->rank))
            preempted_s += wait->preempted_ns / 1e9;
    model->serial_s = serial_time_s(report);
    model->preempted = share_or_zero(preempted_s, work_s);
}

/* Figures are worked out for each address first, since a region's times belong to the call that took them. */
static void join_copies(struct report *report, GArray *parts)
{
    FOR_EACH_PART (parts, part) {
        part->region = site_copies_first(report, part->region);
        part->parent = site_copies_first(report, part->parent);
        part->code = site_copies_first(report, part->code);
    }
}

static void *build(struct report *report)
{
    struct openmp_model *model = g_new0(struct openmp_model, 1);
    g_autoptr(GArray) region_parts = g_array_new(false, false, sizeof(struct openmp_part));
    g_autoptr(GArray) construct_parts = g_array_new(false, false, sizeof(struct openmp_part));
    openmp_read_parts(report->run, region_parts, construct_parts);
    join_copies(report, region_parts);
    join_copies(report, construct_parts);
    g_autoptr(GArray) joined = join_parts(region_parts, construct_parts);

    model->regions = g_ptr_array_new_with_free_func(destroy_region);
    model->by_code = g_hash_table_new(g_int64_hash, g_int64_equal);
    model->region_parts = keep_chosen(report, joined);
    model->construct_parts = keep_chosen(report, construct_parts);
    list_regions(model, joined);
    find_callers(model, report);
    fill_regions(model);
    measure_threads(model, report);
    weigh_regions(model, report_facts(report)->threads);
    return model;
}

static void destroy(void *pointer)
{
    struct openmp_model *model = pointer;
    g_hash_table_unref(model->by_code);
    g_ptr_array_unref(model->regions);
    g_array_unref(model->region_parts);
    g_array_unref(model->construct_parts);
    g_free(model);
}

const struct openmp_model *openmp_model(struct report *report)
{
    static const struct model_kind kind = {build, destroy};
    return report_model(report, &kind);
}
