#include "analysis/base/numbers.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/hardware/event_counts.h"
#include "analysis/model/run/loop_labels.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/view.h"

/* Text and HTML show this many places for each event, unless --top asks for more. */
#define SHOWN_PLACES 5

/* Below this share of the CPU time, a reader should know that the totals are partial. */
#define WHOLE_COVERAGE 0.95

#define NEVER_ADVANCED "the event never advanced: either it did not happen, or this machine cannot count it"
#define NO_TURN "the event never had a turn on the counters: other events or another tool held them"

// clang-format off
#define EVENT_COLUMN {"event", "Event", UNIT_TEXT, SHOW_ALWAYS, "PAPI's name for an event, or a ratio of two."}
#define VALUE_COLUMN {"value", "Value", UNIT_COUNT, SHOW_ALWAYS, "The events that led up to the samples here."}
#define MODELLED_COLUMNS \
    {"modelled_misses", "Modelled misses", UNIT_COUNT, SHOW_USUALLY, "spot's own figure for that cache, without what prefetching hides."}, \
    {"modelled_fetches", "Modelled fetches", UNIT_COUNT, SHOW_USUALLY, "The same with it; many processors count both."}
// clang-format on

static const struct sheet_column columns[] = {
    EVENT_COLUMN,
    FUNCTION_COLUMN,
    VALUE_COLUMN,
    BASIS_COLUMN,
    {"share", "Share", UNIT_RATIO, SHOW_USUALLY, "Of the event's total."},
    MODELLED_COLUMNS,
    {0}};
static const struct sheet_column total_columns[] = {
    EVENT_COLUMN, VALUE_COLUMN, BASIS_COLUMN, MODELLED_COLUMNS, {0}};
static const struct sheet_column path_column = {"path", "Path", UNIT_FUNCTION, SHOW_ALWAYS,
                                                "The calls that led here."};

static char *describe_path(const struct run *run, uint64_t path, const char *function)
{
    GString *text = g_string_new(function);
    for (const struct paths_row *row; path && (row = FIND_ROW(run, paths, .path = path));
         path = row->parent) {
        g_string_prepend(text, " > ");
        g_string_prepend(text, place_of_code(run, row->code).function);
    }
    return g_string_free(text, FALSE);
}

static struct sheet_row *add_row(struct report *report, struct sheet *sheet, const char *event,
                                 const struct count_group *group)
{
    struct sheet_row *row = view_add_split_row(sheet, group->place.rank, group->place.thread);
    row_set_text(row, "event", event);
    if (sheet_find_column(sheet, "function") < 0)
        return row;
    const char *function = group->code ? place_of_code(report->run, group->code).function : "(unattributed)";
    row_set_text(row, "function", function);
    if (report->by == SPLIT_LOOP)
        row_set_text(row, "loop", loop_label(report, group->place.loop));
    if (report->by == SPLIT_PATH) {
        g_autofree char *path = describe_path(report->run, group->place.path, function);
        row_set_text(row, "path", path);
    }
    return row;
}

static const struct cache_target *cache_of(struct report *report, const struct counted_event *event)
{
    unsigned level = event_missed_level(event->name);
    if (!level || report_memory(report)->no_traffic)
        return NULL;
    const struct cache_targets *targets = report_cache_targets(report);
    for (size_t i = 0; i < targets->level_count && !targets->is_assumed; i++)
        if (targets->levels[i].level == level)
            return &targets->levels[i];
    return NULL;
}

static void set_modelled(struct sheet_row *row, struct traffic traffic)
{
    row_set(row, "modelled_misses", traffic.misses);
    row_set(row, "modelled_fetches", traffic.fetches);
}

static void set_modelled_for_place(struct report *report, struct sheet_row *row,
                                   const struct count_place *place, const struct cache_target *cache)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    FOR_EACH_IN (report_memory(report)->loops, const struct program_loop, loop)
        if (loop->function == place->function &&
            (report->by != SPLIT_LOOP || (loop->is_loop ? loop->code : 0) == place->loop))
            FOR_EACH_IN (loop->groups, struct access_group, group)
                g_ptr_array_add(groups, group);
    if (groups->len)
        set_modelled(row, groups_traffic(groups, cache));
}

static int compare_values(const void *a, const void *b, void *event)
{
    double left = (*(struct count_group *const *)a)->tallies[*(unsigned *)event].value;
    double right = (*(struct count_group *const *)b)->tallies[*(unsigned *)event].value;
    return compare_falling(left, right);
}

static void add_event(struct report *report, struct sheet *sheet, struct sheet *totals,
                      struct event_counts *counts, unsigned event)
{
    const struct counted_event *counted = &counts->events[event];
    double total = counts->total.tallies[event].value;
    struct sheet_row *row = add_row(report, totals, counted->name, &counts->total);
    row_set_basis(row, event_counts_basis(counts, &counts->total, event));
    if (event_counts_basis(counts, &counts->total, event) == BASIS_UNAVAILABLE) {
        const char *reason =
            event_counts_had_no_turn(&counts->total.tallies[event]) ? NO_TURN : NEVER_ADVANCED;
        row_set_unknown(row, "value", reason);
        row = sheet_add_row(sheet);
        row_set_text(row, "event", counted->name);
        row_set_basis(row, BASIS_UNAVAILABLE);
        report_warn(report, "counters: %s: %s", counted->name, reason);
        return;
    }
    row_set(row, "value", round(total));
    const struct cache_target *cache = cache_of(report, counted);
    if (cache)
        set_modelled(row, memory_traffic(report_memory(report), cache));
    if (counted->is_distorted)
        sheet_add_note(sheet,
                       "In count and full mode, clocks and hardware events include spot's own instructions.");
    if (counted->is_multiplexed)
        sheet_add_note(sheet, "Some events took turns on the counters. The time that they missed in a "
                              "function is filled in at the rate that they saw there.");

    g_ptr_array_sort_with_data(counts->groups, compare_values, &event);
    for (unsigned i = 0; i < counts->groups->len; i++) {
        const struct count_group *group = counts->groups->pdata[i];
        const struct event_tally *tally = &group->tallies[event];
        enum basis basis = event_counts_basis(counts, group, event);
        if (tally->value == 0 && basis != BASIS_UNAVAILABLE)
            continue;
        row = add_row(report, sheet, counted->name, group);
        row->is_minor = i >= SHOWN_PLACES && !report_option(report, "top");
        row_set_basis(row, basis);
        if (basis == BASIS_UNAVAILABLE) {
            row_set_unknown(row, "value",
                            "an event has no value for a place in which it had no turn on the counters");
        } else {
            row_set(row, "value", round(tally->value));
            row_set(row, "share", tally->value / total);
        }
        if (cache && (report->by == SPLIT_NONE || report->by == SPLIT_LOOP))
            set_modelled_for_place(report, row, &group->place, cache);
    }
}

static struct sheet_row *add_ratio(struct report *report, struct sheet *sheet,
                                   const struct event_counts *counts, const struct count_group *group,
                                   unsigned ratio)
{
    enum basis basis;
    double value = event_counts_ratio(counts, group, ratio, &basis);
    if (isnan(value))
        return NULL;
    struct sheet_row *row = add_row(report, sheet, event_ratios[ratio].name, group);
    row_set_as(row, "value", value, event_ratios[ratio].is_share ? UNIT_RATIO : UNIT_NUMBER);
    row_set_basis(row, basis);
    return row;
}

static int compare_samples(const void *left, const void *right)
{
    const struct count_group *a = left, *b = right;
    return compare_falling(a->samples, b->samples);
}

static void add_ratios(struct report *report, struct sheet *sheet, struct sheet *totals,
                       struct event_counts *counts)
{
    sort_items(counts->groups, compare_samples);
    for (unsigned ratio = 0; ratio < EVENT_RATIO_COUNT; ratio++) {
        if (!add_ratio(report, totals, counts, &counts->total, ratio))
            continue;
        for (unsigned i = 0; i < counts->groups->len; i++) {
            struct sheet_row *row = add_ratio(report, sheet, counts, counts->groups->pdata[i], ratio);
            if (row)
                row->is_minor = i >= SHOWN_PLACES && !report_option(report, "top");
        }
    }
}

static void explain_absence(const struct run *run, struct sheet *sheet)
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    FOR_EACH_ROW (run, events, row)
        if (row->problem)
            g_string_append_printf(reasons, "%s. ", run_text(run, row->problem));
    if (!reasons->len)
        g_string_assign(reasons, "No events were counted: SPOT_EVENTS was none, or the run was too short. ");
    sheet_set_unavailable(sheet, "%sSoftware events need no hardware: try SPOT_EVENTS=perf::PAGE-FAULTS.",
                          reasons->str);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    view_add_split_columns(report, sheet, "function");
    if (report->by == SPLIT_LOOP)
        sheet_add_column(sheet, (struct sheet_column)LOOP_COLUMN, "function");
    if (report->by == SPLIT_PATH)
        sheet_add_column(sheet, path_column, "value");
    struct event_counts *counts = event_counts_create(report, report->by);
    if (!counts->event_count) {
        explain_absence(report->run, sheet);
        event_counts_destroy(counts);
        return true;
    }
    sheet->shows_all_rows = true;
    struct sheet *totals = sheet_add_part(sheet, "Whole run", total_columns);
    totals->shows_all_rows = true;
    for (unsigned event = 0; event < counts->event_count; event++)
        add_event(report, sheet, totals, counts, event);
    add_ratios(report, sheet, totals, counts);
    FOR_EACH_ROW (report->run, events, row)
        if (row->problem)
            sheet_add_note(sheet, "%s.", run_text(report->run, row->problem));
    if (counts->coverage < WHOLE_COVERAGE)
        sheet_add_note(sheet,
                       "Hardware events and clocks cover %s of the CPU time. Trace windows are left out; "
                       "SPOT_MODE=time has none.",
                       READABLE(counts->coverage, UNIT_RATIO));
    event_counts_destroy(counts);
    return true;
}

static bool applies(struct report *report)
{
    return ROW_COUNT(report->run, counts) > 0;
}

static const struct view counters_view = {
    .name = "counters",
    .title = "Counters",
    .purpose = "PAPI events by function, with IPC and miss rates",
    .chapter = CHAPTER_MACHINE,
    .place = 20,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD | SPLIT_LOOP | SPLIT_PATH,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(counters_view);

static void add_metrics(struct report *report, struct sheet *summary)
{
    struct event_counts *counts = event_counts_create(report, SPLIT_NONE);
    for (unsigned i = 0; i < EVENT_RATIO_COUNT; i++) {
        const struct event_ratio *ratio = &event_ratios[i];
        enum basis basis;
        double value = event_counts_ratio(counts, &counts->total, i, &basis);
        const struct metric metric = {ratio->name, ratio->label, ratio->is_share ? UNIT_RATIO : UNIT_NUMBER,
                                      "From the processor's counters."};
        if (!isnan(value))
            overview_add_metric(summary, &metric, value, basis);
    }
    event_counts_destroy(counts);
}

static const struct overview_part counters_part = {ORDER_COMPUTE + 5, add_metrics, NULL};
REGISTER_OVERVIEW(counters_part);
