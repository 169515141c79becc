/* The issues view, and the end of the default page. */
#include "analysis/advice/issue_list.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/calls/library_entries.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/view.h"

#include <math.h>
#include <string.h>

/* The default page has room for a few issues, and only for those worth a day's work. */
#define PAGE_ISSUES 3
#define PAGE_MIN_GAIN 0.03
#define VERDICT_MIN_GAIN 0.1
#define NOTABLE_UNTRACED_SHARE 0.03

#define SEVERITY_HELP "The share of the run's time that the fix should save, by the cost model."

static const struct sheet_column columns[] = {
    {"issue", "Issue", UNIT_INTEGER, SHOW_NEVER, "The place in the list, worst first."},
    {"kind", "Kind", UNIT_TEXT, SHOW_ALWAYS, "The kind of issue, which --explain teaches."},
    {"class", "Class", UNIT_TEXT, SHOW_IF_ROOM,
     "A slowspot, an opportunity, or a loss in parallel execution."},
    {"severity", "Likely gain", UNIT_RATIO, SHOW_ALWAYS, SEVERITY_HELP},
    LOOP_COLUMN,
    FUNCTION_COLUMN,
    SOURCE_COLUMNS,
    {"object", "Data", UNIT_TEXT, SHOW_IF_ROOM,
     "The array, by its variable's name, or else its allocation site."},
    {"fetches", "Fetches", UNIT_COUNT, SHOW_USUALLY,
     "Lines that the blamed accesses fetch, or take from other threads."},
    {"saved_fetches", "Fix saves", UNIT_COUNT, SHOW_USUALLY,
     "Those that the fix should save, after the fixes of its causes."},
    {"evidence", "What", UNIT_TEXT, SHOW_AS_PROSE, "What is wrong, in numbers."},
    {"advice", "Fix", UNIT_TEXT, SHOW_AS_PROSE, "How to fix it."},
    {"cache_bytes", "Cache", UNIT_BYTES, SHOW_NEVER,
     "One thread's part of the cache that the fetches are for."},
    {"other_loop", "Other loop", UNIT_TEXT, SHOW_NEVER,
     "The second side: the first of two loops, an outer loop, a writer."},
    {"other_file", "Other source", UNIT_TEXT, SHOW_NEVER, "Its source file."},
    {"other_line", "Other line", UNIT_INTEGER, SHOW_NEVER, "Its line."},
    BASIS_COLUMN,
    {"severity_low", "At least", UNIT_RATIO, SHOW_USUALLY,
     "The lower end of a range that should hold the gain four times in five."},
    {"severity_high", "At most", UNIT_RATIO, SHOW_USUALLY, "Its upper end."},
    KERNEL_COLUMN,
    {0}};

static const struct sheet_column page_columns[] = {
    {"issue", "Issue", UNIT_INTEGER, SHOW_NEVER, "The place in the list, worst first."},
    {"severity", "Likely gain", UNIT_RATIO, SHOW_ALWAYS, SEVERITY_HELP},
    {"kind", "Kind", UNIT_TEXT, SHOW_ALWAYS, "The kind of issue, which --explain teaches."},
    LOOP_COLUMN,
    FUNCTION_COLUMN,
    SOURCE_COLUMNS,
    {"evidence", "What", UNIT_TEXT, SHOW_AS_PROSE, "What is wrong, in numbers."},
    {"advice", "Fix", UNIT_TEXT, SHOW_AS_PROSE, "How to fix it."},
    {0}};

static double line_or_unknown(const struct issue_place *place)
{
    return place->line ? (double)place->line : NAN;
}

/* What the view and the default page have in common. */
static struct sheet_row *add_card(struct sheet *sheet, const struct issue *issue, guint number)
{
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_title(row, number, "%s%s", issue->title, issue->basis == BASIS_WEAK ? " (weak evidence)" : "");
    row_set(row, "issue", number);
    row_set_text(row, "kind", issue->kind->name);
    row_set(row, "severity", issue->gain);
    row_set_text(row, "loop", issue->place.loop);
    row_set_text(row, "function", issue->place.function);
    row_set_text(row, "file", issue->place.file);
    row_set(row, "line", line_or_unknown(&issue->place));
    row_set_text(row, "evidence", issue->evidence->str);
    return row;
}

static void add_row(struct sheet *sheet, const struct issue *issue, guint number)
{
    struct sheet_row *row = add_card(sheet, issue, number);
    row->group = issue_group_name(issue->kind->group);
    row_set_text(row, "class", issue_class_name(issue->kind->class));
    row_set(row, "severity_low", issue->gain_low);
    row_set(row, "severity_high", issue->gain_high);
    row_set_text(row, "object", issue->object);
    row_set(row, "fetches", round(issue->fetches));
    row_set(row, "saved_fetches", round(issue->saved_fetches));
    row_set_text(row, "advice", issue->advice->str);
    row_set(row, "cache_bytes", issue->cache_bytes);
    row_set_text(row, "other_loop", issue->other.loop);
    row_set_text(row, "other_file", issue->other.file);
    row_set(row, "other_line", line_or_unknown(&issue->other));
    row_set_basis(row, issue->basis);
}

static double untraced_share(const struct memory *memory)
{
    double untraced_s = 0;
    FOR_EACH_IN (memory->loops, const struct program_loop, loop)
        untraced_s += loop->work.traced > 0 || loop->work.accesses == 0 ? 0 : loop->work.time_s;
    return untraced_s / memory->work.time_s;
}

static void say_what_was_judged(struct report *report, struct sheet *sheet)
{
    const char *no_traffic = report_memory(report)->no_traffic;
    if (no_traffic) {
        sheet_add_note(sheet, "The use of caches was not judged. %s", no_traffic);
        return;
    }
    const struct cache_targets *targets = report_cache_targets(report);
    g_autofree char *cache = cache_target_describe(&targets->chosen);
    sheet_add_note(sheet,
                   targets->is_explicit
                       ? "Judged for the %s."
                       : "Judged for every cache up to the %s; --level or --cache picks one.",
                   cache);
    double untraced = untraced_share(report_memory(report));
    if (untraced >= NOTABLE_UNTRACED_SHARE && report_facts(report)->mode == MODE_SAMPLE)
        sheet_add_note(sheet,
                       "No trace window saw the code that takes %s of the computing time, so its use of "
                       "caches was not judged. Profile a longer run, or that phase alone.",
                       READABLE(untraced, UNIT_RATIO));
    view_note_full_mode(report, sheet, "Full mode distorts times, so a cost model ranks the cache issues.");
}

static bool is_about(const struct issue *issue, const char *loop)
{
    return g_strcmp0(issue->place.loop, loop) == 0 || g_strcmp0(issue->other.loop, loop) == 0;
}

static bool fill(struct report *report, struct sheet *sheet, GError **error)
{
    const char *wanted = report_option(report, "loop");
    const struct program_loop *loop = wanted ? memory_find_loop(report_memory(report), wanted) : NULL;
    if (wanted && !loop)
        return report_refuse_usage(error, "--loop %s: the run has no such loop; --view loops lists them",
                                   wanted);
    const GPtrArray *issues = report_issues(report)->issues;
    for (guint i = 0; i < issues->len; i++)
        if (!loop || is_about(issues->pdata[i], loop->id))
            add_row(sheet, issues->pdata[i], i + 1);
    if (sheet->rows->len == 0)
        sheet_add_lead(sheet, "spot found nothing worth changing.");
    say_what_was_judged(report, sheet);
    if (sheet->rows->len > 0)
        sheet_add_note(sheet, "spot-report --explain KIND teaches the idea behind an issue.");
    return true;
}

static const struct view view = {
    .name = "issues",
    .title = "Issues",
    .purpose = "what is wrong, where, how to fix it, and what that saves",
    .chapter = CHAPTER_OPENING,
    .place = 20,
    .variants = VARIANTS_BY_CACHE_OR_ALL,
    .shows_row_count = true,
    .columns = columns,
    .fill = fill,
};
REGISTER_VIEW(view);

/* " (solver.c:41)", " (in solve)" or nothing. */
/* NULL unless the name is an offset. */
static const struct library *library_if_nameless(struct report *report, const char *function)
{
    FOR_EACH_ROW (report->run, functions, row)
        if (g_strcmp0(run_text(report->run, row->name), function) == 0 &&
            !code_has_name(report->run, row->function))
            return library_at(report, row->function);
    return NULL;
}

static char *describe_place(struct report *report, const struct issue_place *place)
{
    if (place->file && *place->file && place->line) {
        g_autofree char *file = g_path_get_basename(place->file);
        return g_strdup_printf(" (%s:%u)", file, place->line);
    }
    const struct library *library = library_if_nameless(report, place->function);
    if (library && !library->is_program)
        return g_strdup_printf(" (in %s)", library->name);
    if (place->function && *place->function)
        return g_strdup_printf(" (in %.*s)", (int)strcspn(place->function + 1, "(") + 1, place->function);
    return g_strdup("");
}

/* Code at the end of the advice is left to the view, unless the words before it lead up to it. */
static char *brief_advice(const struct issue *issue)
{
    const char *advice = issue->advice->str, *code = strstr(advice, "\n    ");
    return code && !issue->needs_code ? g_strndup(advice, code - advice) : g_strdup(advice);
}

static void add_page_row(struct sheet *section, const struct issue *issue, guint number)
{
    g_autofree char *advice = number == 1 ? g_strdup(issue->advice->str) : brief_advice(issue);
    guint same = 0;
    while (same < section->rows->len &&
           g_strcmp0(row_text(section->rows->pdata[same], "advice"), advice) != 0)
        same++;
    struct sheet_row *row = add_card(section, issue, number);
    if (same + 1 < number)
        row_printf(row, "advice", "As for issue %u.", same + 1);
    else
        row_set_text(row, "advice", advice);
}

static void add_to_page(struct report *report, struct page *page)
{
    const GPtrArray *issues = report_issues(report)->issues;
    struct sheet *section = page_add_section(page, ORDER_ISSUES, "What to fix first", page_columns, "issues");
    guint shown = 0;
    if (report_facts(report)->is_too_short &&
        (!issues->len || ((const struct issue *)issues->pdata[0])->basis == BASIS_WEAK)) {
        sheet_add_lead(section, "The run gives too little evidence for advice.");
        return;
    }
    for (; shown < MIN(issues->len, PAGE_ISSUES); shown++) {
        const struct issue *issue = issues->pdata[shown];
        if (issue->gain < PAGE_MIN_GAIN)
            break;
        add_page_row(section, issue, shown + 1);
    }
    if (shown == 0) {
        sheet_add_lead(section, "spot found no change that should save %.0f %% of the time or more%s.",
                       100 * PAGE_MIN_GAIN,
                       report_memory(report)->no_traffic ? ", but could not judge the use of caches" : "");
        return;
    }
    if (issues->len > shown)
        sheet_add_note(section, "%u more in --view issues.", issues->len - shown);
    const struct issue *first = issues->pdata[0];
    g_autofree char *place = describe_place(report, &first->place);
    /* The parallel kinds' own areas already lead with the same loss. */
    if (first->gain >= VERDICT_MIN_GAIN && first->kind->class != CLASS_PARALLEL && !first->kind->has_no_edit)
        page_add_verdict(page, first->gain, "%s%s. Fixing that may save %.0f %% of the time.", first->title,
                         place, 100 * first->gain);
}

static const struct overview_part part = {.order = ORDER_ISSUES, .add_to_page = add_to_page};
REGISTER_OVERVIEW(part);
