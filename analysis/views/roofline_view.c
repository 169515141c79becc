#include "analysis/advice/roofline_step.h"
#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "analysis/model/run/platforms.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/view.h"
#include "analysis/views/roofline_chart.h"
#include "analysis/views/roofline_parts.h"

/* Code with less of the time is only in CSV and JSON. */
#define MIN_SHOWN_SHARE 0.02
#define MIN_INTEGER_SHARE 0.1

// clang-format off
static const struct sheet_column columns[] = {
    {"platform", "Platform", UNIT_TEXT, SHOW_NEVER, "The platform file that the roofs are from."},
    {"level", "Level", UNIT_TEXT, SHOW_ALWAYS, "The cache or memory whose traffic towards the core this row counts."},
    {"precision", "Precision", UNIT_TEXT, SHOW_NEVER, "Of most of the FLOPs: dp, sp, half or extended."},
    LOOP_COLUMN, FUNCTION_COLUMN,
    {"file", "Source", UNIT_FILE, SHOW_IF_ROOM, "The innermost source file outside system headers and libraries."},
    {"line", "Line", UNIT_INTEGER, SHOW_IF_ROOM, "The line in that file."},
    {"flops", "FLOPs", UNIT_COUNT, SHOW_IF_ROOM, "Floating-point operations; a fused multiply-add is two."},
    {"bytes", "Traffic", UNIT_BYTES, SHOW_NEVER, "Bytes read from this level and written to it."},
    {"intensity", "FLOPs per byte", UNIT_NUMBER, SHOW_ALWAYS, "The arithmetic intensity at this level."},
    {"gflops", "Speed", UNIT_GFLOPS, SHOW_ALWAYS, "Of all the threads that ran the code, while they ran it."},
    {"roof_gflops", "Roof", UNIT_GFLOPS, SHOW_NEVER, "The most that the peak and this level's bandwidth allow."},
    {"bound", "Bound", UNIT_TEXT, SHOW_IF_ROOM,
     "What limits the code: memory or compute; latency or integer where the model does not apply."},
    {"advice", "Next step", UNIT_TEXT, SHOW_NEVER, "What would raise the code's speed or its roof."},
    {"binding_roof", "Binding roof", UNIT_TEXT, SHOW_ALWAYS, "The lowest roof over the code as it is now; in brackets, why none applies."},
    {"binding_gflops", "Allows", UNIT_GFLOPS, SHOW_IF_ROOM, "What that roof allows, at the code's intensity or for its mix of operations."},
    {"of_binding_roof", "Of that roof", UNIT_RATIO, SHOW_ALWAYS, "The speed as a share of that."},
    {"of_roof", "Of roof", UNIT_RATIO, SHOW_NEVER, "The speed as a share of roof_gflops."},
    {"ridge", "Ridge", UNIT_NUMBER, SHOW_NEVER, "The intensity from which this level no longer limits."},
    {"limiting", "Limiting", UNIT_INTEGER, SHOW_NEVER, "1 for the level that allows the least speed."},
    {"above_roof", "Above roof", UNIT_INTEGER, SHOW_NEVER, "1 if the speed is over a tenth above the lowest roof."},
    {"scope", "Scope", UNIT_TEXT, SHOW_NEVER, "program, function or loop."},
    {"threads", "Threads", UNIT_INTEGER, SHOW_NEVER, "The threads that ran the code, but no more than the CPUs that they had."},
    {"time_s", "Time", UNIT_SECONDS, SHOW_USUALLY, "CPU time, summed over all threads."},
    {"run", "Run", UNIT_TEXT, SHOW_NEVER, "The run's id."},
    {"label", "Label", UNIT_TEXT, SHOW_NEVER, "SPOT_LABEL, or the program's name."},
    BASIS_COLUMN,
    {"cores", "Cores", UNIT_INTEGER, SHOW_NEVER, "The cores that those threads had, which the roofs are for."},
    {0}};

// clang-format on

static void describe_point(struct sheet_row *row, const struct report *report,
                           const struct placed_point *placed)
{
    static const char *const scopes[] = {"program", "function", "loop"};
    static const char *const precisions[PRECISIONS] = {NULL, "half", "sp", "dp", "extended"};
    static const char *const bounds[] = {NULL, "integer", "latency", "memory", "compute"};
    const struct roofline_point *point = placed->point;
    roofline_parts_set_code(row, report, point);
    row_set_text(row, "scope", scopes[point->scope]);
    row_set_text(row, "precision", precisions[work_precision(&point->work)]);
    row_set_text(row, "bound", bounds[placed->bound]);
    row_set_text(row, "run", report->run->id);
    row_set_text(row, "label", run_label(report->run));
    row_set(row, "flops", point->work.flops);
    row_set(row, "gflops", point->gflops);
    row_set(row, "threads", point->threads);
    row_set(row, "cores", point->cores);
    row_set(row, "time_s", point->work.time_s);
    if (placed->bound == BOUND_MEMORY || placed->bound == BOUND_COMPUTE) {
        row_set_text(row, "binding_roof", roof_name(placed->binding));
        row_set(row, "binding_gflops", placed->binding_gflops);
        row_set(row, "of_binding_roof", point->gflops / placed->binding_gflops);
    } else if (placed->bound != BOUND_UNKNOWN) {
        row_printf(row, "binding_roof", "(%s)", bounds[placed->bound]);
    }
    if (!isnan(point->gflops / placed->roof_gflops))
        row_set(row, "above_roof", placed->is_above_roof);
}

static void describe_level(struct sheet_row *row, const struct placed_point *placed,
                           const struct level_figures *level)
{
    row_set_text(row, "level", roof_name(level->roof));
    row_set(row, "bytes", level->bytes);
    row_set(row, "intensity", level->intensity);
    row_set(row, "ridge", placed->peak_gflops / level->bandwidth_gbs);
    row_set_basis(row, level->basis);
    double roof_gflops = level == placed->limit ? placed->roof_gflops : level->roof_gflops;
    if (roof_gflops > 0) {
        row_set(row, "roof_gflops", roof_gflops);
        row_set(row, "of_roof", placed->point->gflops / roof_gflops);
        row_set(row, "limiting", level == placed->limit);
    }
}

static const char *likely_cause(const struct placed_point *placed)
{
    if (placed->point->basis >= BASIS_WEAK)
        return "too few samples fell in it";
    if (placed->roof_gflops == placed->peak_gflops)
        return "its vectors are partly masked off, which counts in full";
    return placed->limit->basis >= BASIS_WEAK
               ? "trace windows were too short to tell how much the cache keeps"
               : "the real cache keeps more than the modelled LRU cache";
}

static void note_above_roof(struct sheet *sheet, const struct run *run, const struct placed_point *placed,
                            const struct platform *platform)
{
    const struct roofline_point *point = placed->point;
    g_autofree char *name = point->scope == SCOPE_LOOP ? g_strdup(point->loop->id)
                            : point->loop              ? function_describe_briefly(run, point->loop->function)
                                                       : g_strdup("The program");
    sheet_add_note(sheet,
                   "%s ran above its roof on %s. If the run was on that machine, either the roofs were "
                   "measured under load or on fewer cores, or %s.",
                   name, platform->name, likely_cause(placed));
}

/* The whole program's speed and intensity. `platform` may be NULL. */
static void add_lead(struct sheet *sheet, struct report *report, const struct platform *platform)
{
    const struct roofline_point *program = roofline_points(report)->pdata[0];
    struct placed_point placed;
    roofline_place(&placed, report, program, platform);
    if (platform && platform->is_disturbed)
        sheet_add_lead(sheet,
                       "The roofs of %s were measured on a busy node and may be far too low, so all that "
                       "rests on them is weak. Run spot-roofs on an idle node.",
                       platform->name);
    if (none_or_unknown(program->gflops))
        return;
    const struct level_figures *last = &placed.levels[placed.level_count - 1];
    g_autoptr(GString) lead = g_string_new("");
    g_string_printf(lead, "While it computes, the program runs at %s",
                    READABLE(program->gflops, UNIT_GFLOPS));
    if (platform && placed.peak_gflops > 0)
        g_string_append_printf(lead, ", which is %s of the peak of %s",
                               READABLE(program->gflops / placed.peak_gflops, UNIT_RATIO), platform->name);
    if (last->intensity > 0)
        g_string_append_printf(lead, ". It does %s FLOPs for each byte of %s traffic",
                               READABLE(last->intensity, UNIT_NUMBER), roof_name(last->roof));
    if (last->intensity > 0 && placed.peak_gflops / last->bandwidth_gbs > 0)
        g_string_append_printf(lead, "; the ridge point, from which that no longer limits, is %s",
                               READABLE(placed.peak_gflops / last->bandwidth_gbs, UNIT_NUMBER));
    sheet_add_lead(sheet, "%s.", lead->str);
}

/* What the run's mode and the options leave out. */
static void add_notes(struct sheet *sheet, struct report *report)
{
    const struct memory *memory = report_memory(report);
    if (!report_platform(report, 0))
        sheet_add_note(sheet, "There are no roofs without a platform file. On a compute node run 'spot-roofs "
                              "-o node.csv', then add '--platform node.csv'.");
    if (memory->no_traffic)
        sheet_add_note(sheet, "Only the first level's traffic is known. %s", memory->no_traffic);
    if (report_facts(report)->mode == MODE_COUNT)
        sheet_add_note(sheet, "Counting slows short loops down, so the speeds may be too low.");
    view_note_full_mode(report, sheet,
                        "Full mode distorts times, so there are no speeds; intensities and roofs hold. Use "
                        "the default mode for speeds.");
}

static void note_missing_roofs(struct sheet *sheet, struct report *report, const struct placed_point *program,
                               const struct platform *platform)
{
    unsigned known = platform_threads(platform);
    if (program->point->work.flops > 0 && isnan(program->peak_gflops))
        sheet_add_note(sheet, "%s has no roof for %s precision.", platform->name,
                       work_is_single(&program->point->work) ? "single" : "double");
    if (program->point->cores > (double)(known * report_facts(report)->nodes) &&
        (!platform->cores || platform->cores > known))
        sheet_add_note(sheet,
                       "%s has roofs for up to %u thread%s on a node, and the run had more. They are scaled "
                       "up in proportion, which is too high for shared caches and memory.",
                       platform->name, known, known == 1 ? "" : "s");
}

static bool is_shown(const struct roofline_point *point, const struct roofline_point *program)
{
    const struct code_work *work = &point->work, *all = &program->work;
    if (point == program)
        return true;
    if (point->scope == SCOPE_FUNCTION && point->loop->is_loop &&
        point->loop->work.time_s >= MAIN_LOOP_SHARE * work->time_s)
        return false;
    if (isnan(program->gflops))
        return work->flops > MIN_SHOWN_SHARE * all->flops;
    return work->time_s > (work->flops > 0 ? MIN_SHOWN_SHARE : MIN_INTEGER_SHARE) * all->time_s;
}

static void add_rows(struct sheet *sheet, struct report *report, const struct platform *platform,
                     const struct roofline_parts *parts)
{
    const GPtrArray *points = roofline_points(report);
    FOR_EACH_IN (points, const struct roofline_point, point) {
        struct placed_point placed;
        roofline_place(&placed, report, point, platform);
        g_autofree char *advice = roofline_step_describe(&placed);
        bool shown = is_shown(point, points->pdata[0]);
        for (const struct level_figures *level = placed.levels; level < placed.levels + placed.level_count;
             level++) {
            struct sheet_row *row = sheet_add_row(sheet);
            row->is_minor = !shown || level != placed.limit;
            row_set_text(row, "platform", platform ? platform->name : NULL);
            row_set_text(row, "advice", advice);
            describe_point(row, report, &placed);
            describe_level(row, &placed, level);
        }
        if (shown && placed.is_above_roof && platform)
            note_above_roof(sheet, report->run, &placed, platform);
        if (shown && parts)
            roofline_parts_add(parts, report, &placed, advice);
    }
}

/* The chosen run, then the others that have counts, unless --run names one; each with the caches of one
 * --platform. */
static GPtrArray *reports_for(struct report *report, size_t platform)
{
    GPtrArray *reports = g_ptr_array_new();
    if (platform > 0)
        report = report_with_option(report, "platform", report_option_values(report, "platform")[platform]);
    g_ptr_array_add(reports, report);
    for (guint i = 0; !report_option(report, "run") && i < report->runs->len; i++) {
        struct report *other = report_for_run(report, report->runs->pdata[i]);
        if (other->run != report->run && roofline_points(other)->len)
            g_ptr_array_add(reports, other);
    }
    return reports;
}

static void show_column(struct sheet *sheet, const char *name)
{
    sheet_column_at(sheet, sheet_find_column(sheet, name))->show = SHOW_ALWAYS;
}

static bool has_label_twice(const GPtrArray *reports)
{
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_IN (reports, const struct report, report)
        if (!g_hash_table_add(labels, (void *)run_label(report->run)))
            return true;
    return false;
}

static void add_platform(struct sheet *sheet, const GPtrArray *reports, const struct platform *platform)
{
    struct report *report = reports->pdata[0];
    struct placed_point program;
    roofline_place(&program, report, roofline_points(report)->pdata[0], platform);
    struct roofline_parts parts = roofline_parts_begin(sheet, &program, platform);
    add_lead(sheet, report, platform);
    roofline_chart_add(sheet, reports, platform);
    for (guint i = 0; i < reports->len; i++)
        add_rows(sheet, reports->pdata[i], platform, i == 0 ? &parts : NULL);
    if (platform)
        note_missing_roofs(sheet, report, &program, platform);
    roofline_parts_end(&parts, sheet, &program);
}

static bool applies(struct report *report)
{
    return report_memory(report)->work.flops > 0;
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    if (report_memory(report)->no_counts)
        return sheet_set_unavailable(sheet, "%s", report_memory(report)->no_counts);
    sheet->first_column = "loop";
    for (size_t index = 0; index == 0 || report_platform(report, index); index++) {
        g_autoptr(GPtrArray) reports = reports_for(report, index);
        add_platform(sheet, reports, report_platform(report, index));
        if (index > 0)
            show_column(sheet, "platform");
        if (reports->len > 1)
            show_column(sheet, has_label_twice(reports) ? "run" : "label");
    }
    add_notes(sheet, report);
    return true;
}

static const struct view roofline_view = {
    .name = "roofline",
    .title = "Roofline",
    .purpose = "intensity and speed of loops against a machine's roofs",
    .chapter = CHAPTER_MACHINE,
    .place = 10,
    .columns = columns,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(roofline_view);

static void add_to_page(struct report *report, struct page *page)
{
    const struct platform *platform = report_platform(report, 0);
    if (!platform || !applies(report))
        return;
    struct placed_point placed;
    roofline_place(&placed, report, roofline_points(report)->pdata[0], platform);
    if (placed.bound != BOUND_INTEGER && placed.point->gflops > 0)
        add_lead(page_add_section(page, ORDER_COMPUTE, "Roofline", NULL, "roofline"), report, platform);
}

static const struct overview_part roofline_overview = {.order = ORDER_COMPUTE, .add_to_page = add_to_page};
REGISTER_OVERVIEW(roofline_overview);
