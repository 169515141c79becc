#include "analysis/model/parallel/openmp.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/view.h"

#define CHARTED_REGIONS 10

// clang-format off
#define REGION_COLUMN {"region", "Region", UNIT_TEXT, SHOW_ALWAYS, "The parallel region; R1 takes the most time."}
#define CONSTRUCT_COLUMN {"construct", "Construct", UNIT_TEXT, SHOW_ALWAYS, "The kind of OpenMP construct."}
#define CONSTRUCT_CALLS_COLUMN {"calls", "Calls", UNIT_COUNT, SHOW_USUALLY, \
    "Times that it ran. A region or a barrier counts once for its team, anything else once for each thread."}
#define TIME_COLUMN {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "Wall time, summed over the threads of the team."}
#define IMBALANCE_COLUMN {"imbalance_s", "Imbalance", UNIT_SECONDS, SHOW_ALWAYS, \
    "The part of the waiting at barriers that comes from threads having unequal work."}
#define WORK_COLUMN(show) {"work_s", "Work", UNIT_SECONDS, show, \
    "Time outside the OpenMP runtime; for a barrier, since the one before."}
#define WAIT_COLUMN(show) {"wait_s", "Waiting", UNIT_SECONDS, show, "All time in the runtime, spinning or asleep."}

static const struct sheet_column columns[] = {
    REGION_COLUMN, FUNCTION_COLUMN, SOURCE_COLUMNS, CONSTRUCT_CALLS_COLUMN,
    {"threads", "Threads", UNIT_INTEGER, SHOW_USUALLY, "The largest team."},
    TIME_COLUMN, IMBALANCE_COLUMN,
    {"barriers", "Barriers", UNIT_COUNT, SHOW_USUALLY,
     "Barriers that a team passed inside the region, so without the one that closes each call."},
    {"barrier_s", "At barriers", UNIT_SECONDS, SHOW_ALWAYS,
     "Waiting at barriers, and for the region to start and to end."},
    {"lock_s", "At locks", UNIT_SECONDS, SHOW_USUALLY, "Waiting at locks and at critical and ordered sections."},
    {"tasks", "Tasks", UNIT_COUNT, SHOW_IF_ROOM, "Tasks that ran."},
    WORK_COLUMN(SHOW_IF_ROOM), WAIT_COLUMN(SHOW_NEVER),
    {"wall_s", "Wall time", UNIT_SECONDS, SHOW_IF_ROOM, "From the start of each call to its end, summed over ranks."},
    {"parent", "Nested in", UNIT_TEXT, SHOW_IF_ROOM, "The region around it, whose time includes this one's."},
    KERNEL_COLUMN,
    {0}};

static const struct sheet_column construct_columns[] = {
    REGION_COLUMN, CONSTRUCT_COLUMN, SOURCE_COLUMNS, CONSTRUCT_CALLS_COLUMN, WORK_COLUMN(SHOW_USUALLY),
    WAIT_COLUMN(SHOW_ALWAYS), IMBALANCE_COLUMN, {0}};
// clang-format on

static struct sheet_row *add_part(struct sheet *sheet, struct report *report, const struct openmp_part *part)
{
    const struct openmp_model *model = openmp_model(report);
    const struct openmp_figures *figures = &part->figures;
    struct sheet_row *row = sheet_add_row(sheet);
    struct named_place place = openmp_place(report, part->region, part->code);
    if (part->code)
        row_set_place(row, &place);
    row_set_text(row, "region", openmp_find_region(model, part->region)->label);
    row_set_if_present(row, "rank", part->rank == ALL_RANKS ? NAN : (double)part->rank);
    row_set_if_present(row, "thread", (double)part->thread);
    bool is_by_thread = report->by == SPLIT_THREAD || report->thread != EVERY_ID;
    row_set(row, "calls", is_by_thread ? figures->entries : figures->calls);
    row_set(row, "work_s", figures->work_s);
    row_set(row, "wait_s", figures->wait_s);
    row_set(row, "imbalance_s", figures->imbalance_s);
    row_set_if_present(row, "barriers", figures->barriers);
    row_set_if_present(row, "barrier_s", figures->barrier_s);
    row_set_if_present(row, "lock_s", figures->lock_s);
    row_set_if_present(row, "tasks", figures->tasks);
    return row;
}

static void add_regions(struct sheet *sheet, struct report *report, unsigned keys)
{
    const struct openmp_model *model = openmp_model(report);
    g_autoptr(GArray) parts = openmp_sum_parts(model->region_parts, keys);
    FOR_EACH_PART (parts, part) {
        if (!part->region)
            continue;
        struct sheet_row *row = add_part(sheet, report, part);
        const struct openmp_region *parent = part->parent ? openmp_find_region(model, part->parent) : NULL;
        row_set(row, "threads", part->figures.threads ? part->figures.threads : NAN);
        row_set(row, "time_s", part->figures.time_s);
        row_set(row, "wall_s", keys & KEEP_THREAD ? NAN : part->figures.wall_s);
        row_set_text(row, "parent", parent ? parent->label : NULL);
    }
    sheet_sort(sheet, "time_s", true);
}

static void add_constructs(struct sheet *sheet, struct report *report)
{
    g_autoptr(GArray) parts = openmp_sum_parts(openmp_model(report)->construct_parts, KEEP_CONSTRUCT);
    FOR_EACH_PART (parts, part) {
        struct sheet_row *row = add_part(sheet, report, part);
        row_set_text(row, "construct", openmp_construct_name(part->kind));
        row_set_if_present(row, "time_s", part->figures.work_s + part->figures.wait_s);
        if (!construct_is_barrier(part->kind))
            row_set(row, "imbalance_s", NAN);
    }
    sheet_sort(sheet, "wait_s", true);
}

static void add_overview(struct sheet *sheet, struct report *report)
{
    const struct openmp_model *model = openmp_model(report);
    struct openmp_figures all = {0};
    struct chart *chart = sheet_add_chart(sheet, CHART_BARS, "Waiting in each region");
    chart->y = (struct chart_axis){.title = "Waiting", .unit = UNIT_SECONDS};
    chart->skips_text = true;
    for (guint i = 0; i < model->regions->len; i++) {
        const struct openmp_region *region = model->regions->pdata[i];
        if (region->code && i < CHARTED_REGIONS)
            chart_add_bar(chart, region->label, region->figures.wait_s);
        if (region->code && !region->parent)
            openmp_add_figures(&all, &region->figures);
    }
    if (model->threads == 1)
        sheet_add_lead(
            sheet,
            "Every team had one thread. OMP_NUM_THREADS, or the CPUs that a rank is bound to, set its size.");
    else if (all.time_s > 0 && model->main_s > 0)
        sheet_add_lead(
            sheet,
            "Inside parallel regions the threads work for %s of their time and wait for %s; unequal work "
            "explains %s. Serial code takes %s, which is %s of the run.",
            READABLE(all.work_s / all.time_s, UNIT_RATIO), READABLE(all.wait_s / all.time_s, UNIT_RATIO),
            READABLE(all.imbalance_s / all.time_s, UNIT_RATIO), READABLE(model->serial_s, UNIT_SECONDS),
            READABLE(model->serial_s / model->main_s, UNIT_RATIO));
}

static bool applies(struct report *report)
{
    return ROW_COUNT(report->run, openmp_regions) > 0;
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    unsigned keys = report->by == SPLIT_THREAD ? KEEP_RANK | KEEP_THREAD
                    : report->by == SPLIT_RANK ? KEEP_RANK
                                               : 0;
    view_add_split_columns(report, sheet, "function");
    if (report->by == SPLIT_LOOP) {
        sheet_add_column(sheet, (struct sheet_column)CONSTRUCT_COLUMN, "function");
        add_constructs(sheet, report);
    } else {
        add_regions(sheet, report, keys);
    }
    if (view_lacks_rank(report, sheet))
        return true;
    if (!sheet->rows->len)
        return sheet_set_unavailable(sheet, "No OpenMP region was recorded%s.",
                                     applies(report) ? " in this selection" : "");
    add_overview(sheet, report);
    if (report->by == SPLIT_NONE)
        add_constructs(
            sheet_add_part(sheet, "Barriers, loops, locks and tasks (--by loop)", construct_columns), report);
    view_note_full_mode(report, sheet, "Full mode distorts all times; the counts hold.");
    return true;
}

static const struct view openmp_view = {
    .name = "openmp",
    .title = "OpenMP regions",
    .purpose = "parallel regions, with their barriers, locks and tasks",
    .chapter = CHAPTER_PARALLEL,
    .place = 40,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD | SPLIT_LOOP,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(openmp_view);
