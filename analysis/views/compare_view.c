/* What changed between two runs. */
#include "analysis/advice/issue_changes.h"
#include "analysis/base/numbers.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/hardware/energy.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/incompleteness.h"
#include "analysis/model/run/names.h"
#include "analysis/model/run/suspension.h"
#include "analysis/model/scaling/comparison.h"
#include "analysis/views/frame/view.h"

/* People see the code that has this share of the CPU time in either run; CSV and JSON have all. */
#define LISTED_CODE_SHARE 0.02

static const struct sheet_column columns[] = {
    {"function", "Function", UNIT_FUNCTION, SHOW_ALWAYS, "The function, without the compiler's suffixes."},
    {"loop", "Loop", UNIT_TEXT, SHOW_ALWAYS,
     "The loop's name in the later run; in the earlier one if it is gone."},
    SOURCE_COLUMNS,
    {"metric", "Metric", UNIT_TEXT, SHOW_ALWAYS, "What is compared; issue:KIND counts issues of that kind."},
    {"before", "Before", UNIT_NUMBER, SHOW_ALWAYS, "Its value in the baseline."},
    {"after", "After", UNIT_NUMBER, SHOW_ALWAYS, "Its value in the other run."},
    {"change", "Change", UNIT_CHANGE, SHOW_ALWAYS, "The difference as a part of the value before."},
    {"status", "Status", UNIT_TEXT, SHOW_USUALLY, "new or gone, for what only one run has."},
    BASIS_COLUMN,
    {0}};

struct measure {
    const char *name;
    enum figure_unit unit;
    double values[SIDES];
    enum basis basis;
};

/* Adds no row if neither value is known. */
static struct sheet_row *add_measure(struct sheet *sheet, const char *function, struct measure measure)
{
    double before = measure.values[BEFORE], after = measure.values[AFTER];
    if (isnan(before) && isnan(after))
        return NULL;
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_text(row, "function", function);
    row_set_text(row, "metric", measure.name);
    row_set_as(row, "before", before, measure.unit);
    row_set_as(row, "after", after, measure.unit);
    row_set(row, "change", share_of(after - before, before));
    row_set_basis(row, measure.basis);
    return row;
}

/* A side without a value does not make the other one worse. */
static void set_side(struct measure *measure, int side, double value, enum basis basis)
{
    measure->values[side] = basis == BASIS_UNAVAILABLE ? NAN : value;
    if (!isnan(measure->values[side]))
        measure->basis = basis_worst(measure->basis, basis);
}

enum {
    MEASURE_TIME,
    MEASURE_FETCHES,
    MEASURE_UTILIZATION,
    CODE_MEASURES
};

static void measure_code(struct report *const runs[SIDES], const struct compared_side sides[SIDES],
                         struct measure measures[CODE_MEASURES])
{
    measures[MEASURE_TIME] = (struct measure){.name = "time_s", .unit = UNIT_SECONDS};
    measures[MEASURE_FETCHES] = (struct measure){.name = "fetches", .unit = UNIT_COUNT};
    measures[MEASURE_UTILIZATION] = (struct measure){.name = "fetch_utilization", .unit = UNIT_RATIO};
    /* A fall from many samples to few is well supported. */
    double samples = MAX(sides[BEFORE].samples, sides[AFTER].samples);
    for (int side = 0; side < SIDES; side++) {
        const struct compared_side *code = &sides[side];
        enum basis traffic_basis = code->has_traffic ? code->traffic.basis : BASIS_UNAVAILABLE;
        set_side(&measures[MEASURE_TIME], side, code->time_s,
                 code->samples > 0 ? report_time_basis(runs[side], samples) : BASIS_UNAVAILABLE);
        set_side(&measures[MEASURE_FETCHES], side, code->traffic.fetches, traffic_basis);
        set_side(&measures[MEASURE_UTILIZATION], side, traffic_fetch_utilization(&code->traffic),
                 traffic_basis);
    }
}

static void add_whole(struct sheet *sheet, struct report *const runs[SIDES], const double elapsed_s[SIDES],
                      const struct cache_target *target)
{
    static const char name[] = "(whole run)";
    struct measure elapsed = {.name = "elapsed_s", .unit = UNIT_SECONDS},
                   flops = {.name = "flops", .unit = UNIT_COUNT};
    struct measure energy = {.name = "energy_j", .unit = UNIT_JOULES}, measures[CODE_MEASURES];
    struct compared_side sides[SIDES];
    for (int side = 0; side < SIDES; side++) {
        const struct memory *memory = report_memory(runs[side]);
        const struct run_energy *used = report_energy(runs[side]);
        bool is_distorted = report_facts(runs[side])->mode == MODE_FULL;
        set_side(&elapsed, side, elapsed_s[side], is_distorted ? BASIS_WEAK : BASIS_EXACT);
        set_side(&flops, side, memory->work.flops, memory->flops_basis);
        set_side(&energy, side, used->energy_j, used->basis);
        sides[side] = (struct compared_side){true, memory->work.time_s, memory->work.samples, true,
                                             memory_traffic(memory, target)};
    }
    measure_code(runs, sides, measures);
    add_measure(sheet, name, elapsed);
    for (size_t i = 0; i < CODE_MEASURES; i++)
        add_measure(sheet, name, measures[i]);
    add_measure(sheet, name, flops);
    add_measure(sheet, name, energy);
}

static const char *status_of(bool was_there, bool is_there)
{
    return was_there == is_there ? NULL : is_there ? "new" : "gone";
}

static bool is_listed(struct report *const runs[SIDES], const struct compared_code *code)
{
    for (int side = 0; side < SIDES; side++)
        if (code->sides[side].time_s > LISTED_CODE_SHARE * report_memory(runs[side])->work.time_s)
            return true;
    return false;
}

/* Whether a function is little more than one of its loops. */
static bool repeats_a_loop(const GPtrArray *all, const struct compared_code *code)
{
    FOR_EACH_IN (all, const struct compared_code, other)
        if (other->loop && g_str_equal(other->function, code->function) &&
            other->sides[BEFORE].time_s >= MAIN_LOOP_SHARE * code->sides[BEFORE].time_s &&
            other->sides[AFTER].time_s >= MAIN_LOOP_SHARE * code->sides[AFTER].time_s)
            return true;
    return false;
}

static void add_code(struct sheet *sheet, struct report *const runs[SIDES], const struct compared_code *code,
                     bool is_shown)
{
    struct measure measures[CODE_MEASURES];
    measure_code(runs, code->sides, measures);
    for (size_t i = 0; i < CODE_MEASURES; i++) {
        struct sheet_row *row = add_measure(sheet, code->function, measures[i]);
        if (!row)
            continue;
        row->is_minor = !is_shown;
        row_set_text(row, "status", status_of(code->sides[BEFORE].is_present, code->sides[AFTER].is_present));
        if (code->loop) {
            row_set_text(row, "loop", code->loop->id);
            row_set_text(row, "file", code->loop->place.file);
            row_set(row, "line", code->loop->place.line ? (double)code->loop->place.line : NAN);
        }
    }
}

static void add_issues(struct sheet *sheet, struct report *const runs[SIDES])
{
    /* A run without cache figures has no cache issues, which must not read as their cure. */
    if (!report_memory(runs[BEFORE])->no_traffic != !report_memory(runs[AFTER])->no_traffic) {
        sheet_add_note(sheet, "Issues are not compared, because only one of the runs has cache figures.");
        return;
    }
    g_autoptr(GPtrArray) issues = issue_changes_list(runs);
    FOR_EACH_IN (issues, const struct compared_issue, issue) {
        g_autofree char *name = g_strconcat("issue:", issue->kind, NULL);
        struct measure counts = {
            name, UNIT_INTEGER, {issue->counts[BEFORE], issue->counts[AFTER]}, BASIS_SAMPLED};
        row_set_text(add_measure(sheet, issue->function, counts), "status",
                     status_of(issue->counts[BEFORE], issue->counts[AFTER]));
    }
}

static void add_prose(struct sheet *sheet, struct report *const runs[SIDES], const double elapsed_s[SIDES])
{
    const struct run_facts *before = report_facts(runs[BEFORE]), *after = report_facts(runs[AFTER]);
    sheet_add_lead(sheet, "From %s (run %s) to %s (run %s), the elapsed time goes from %s to %s.",
                   before->label, before->id, after->label, after->id,
                   READABLE(elapsed_s[BEFORE], UNIT_SECONDS), READABLE(elapsed_s[AFTER], UNIT_SECONDS));
    if (elapsed_s[BEFORE] != report_running_s(runs[BEFORE]) ||
        elapsed_s[AFTER] != report_running_s(runs[AFTER]))
        sheet_add_note(sheet, "Elapsed times are medians of repeated runs.");
    if (before->mode != after->mode || before->cores != after->cores)
        sheet_add_note(sheet, "The runs differ in %s.",
                       before->mode != after->mode ? "SPOT_MODE" : "their cores");
    for (int side = 0; side < SIDES; side++) {
        g_autofree char *incompleteness = incompleteness_describe(runs[side]->run);
        if (incompleteness)
            report_warn(runs[side], "run %s: %s", runs[side]->run->id, incompleteness);
    }
}

static bool fill(struct report *report, struct sheet *sheet, GError **error)
{
    struct report *runs[SIDES];
    if (!comparison_choose(report, runs, error))
        return false;
    if (!runs[BEFORE])
        return sheet_set_unavailable(
            sheet, "A comparison needs two runs: spot-report --view compare before.h5 after.h5");
    struct compared_times times = comparison_times(report, runs);
    const struct cache_target *target = &report_cache_targets(runs[AFTER])->chosen;
    add_prose(sheet, runs, times.elapsed_s);
    add_whole(sheet, runs, times.elapsed_s, target);
    add_issues(sheet, runs);
    g_autoptr(GPtrArray) all = comparison_list_code(runs, target);
    FOR_EACH_IN (all, const struct compared_code, code)
        add_code(sheet, runs, code, is_listed(runs, code) && (code->loop || !repeats_a_loop(all, code)));
    if (!report_memory(runs[AFTER])->no_traffic) {
        g_autofree char *cache = cache_target_describe(target);
        sheet_add_note(sheet, "Fetches are for the same cache in both runs: %s.", cache);
        const struct cache_target *leading = report_leading_cache(runs[BEFORE]);
        if (leading->level != target->level)
            sheet_add_note(sheet, "The baseline's fetches into %s cost more; --level %u compares those.",
                           leading->name, leading->level);
    }
    return true;
}

static bool applies(struct report *report)
{
    return report->runs->len > 1;
}

static const struct view compare_view = {
    .name = "compare",
    .title = "Comparison",
    .purpose = "what changed between two runs, by function, loop and issue",
    .chapter = CHAPTER_RUNS,
    .place = 20,
    .takes_all_runs = true,
    .columns = columns,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(compare_view);
