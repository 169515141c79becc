/* The source view: the lines in and near hot code, with their time, fetches and issues. */
#include "analysis/advice/issue_list.h"
#include "analysis/base/numbers.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/run/missing_lines.h"
#include "analysis/model/run/names.h"
#include "analysis/views/frame/view.h"

#include <math.h>
#include <string.h>

/* Text shows the lines with this share of the time or the fetches, and a few around them. */
#define HOT_LINE_SHARE 0.01
#define LINES_AROUND_HOT 3

static const struct sheet_column columns[] = {
    SOURCE_COLUMNS,
    {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "CPU time in the line's own instructions."},
    {"fetches", "Fetches", UNIT_COUNT, SHOW_ALWAYS,
     "Lines fetched into the target cache, by libraries that it calls too."},
    {"issues", "Issues", UNIT_TEXT, SHOW_NEVER, "The kinds of the issues that name this line."},
    {"issue_numbers", "Issue", UNIT_TEXT, SHOW_ALWAYS, "Their places in the issues view."},
    {"text", "Text", UNIT_SOURCE, SHOW_ALWAYS, "The source line, if the profile holds it."},
    {0}};

struct listed_line {
    const char *file;
    uint64_t number;
    const char *text;
    double time_s, fetches;
    double file_weight;
    GString *kinds, *numbers;
};

struct listing {
    GHashTable *lines; /* struct listed_line, as its own key */
    double time_s, fetches;
};

static guint hash_line(const void *data)
{
    const struct listed_line *line = data;
    return g_str_hash(line->file) + (guint)line->number;
}

static gboolean is_same_line(const void *left, const void *right)
{
    const struct listed_line *a = left, *b = right;
    return a->number == b->number && strcmp(a->file, b->file) == 0;
}

static void destroy_line(void *data)
{
    struct listed_line *line = data;
    g_string_free(line->kinds, TRUE);
    g_string_free(line->numbers, TRUE);
    g_free(line);
}

/* NULL for code without a line. */
static struct listed_line *line_at(struct listing *listing, const char *file, uint64_t number)
{
    if (!file || !*file || !number)
        return NULL;
    struct listed_line key = {.file = file, .number = number},
                       *line = g_hash_table_lookup(listing->lines, &key);
    if (!line) {
        line = g_new(struct listed_line, 1);
        *line = (struct listed_line){
            .file = file, .number = number, .kinds = g_string_new(NULL), .numbers = g_string_new(NULL)};
        g_hash_table_add(listing->lines, line);
    }
    return line;
}

static void add_times(struct listing *listing, struct report *report)
{
    FOR_EACH_ROW (report->run, samples, sample) {
        if (sample->activity != ACTIVITY_WORK || !report_keeps(report, sample->rank, sample->thread))
            continue;
        struct named_place place = place_of_code(report->run, sample->code);
        struct listed_line *line = line_at(listing, place.file, place.line);
        listing->time_s += (double)sample->time_ns / 1e9;
        if (line)
            line->time_s += (double)sample->time_ns / 1e9;
    }
}

static void add_fetches_at(struct listing *listing, const struct code_place *place, double fetches)
{
    struct listed_line *line = line_at(listing, place->file, place->line);
    listing->fetches += fetches;
    if (line)
        line->fetches += fetches;
}

/* A group's instructions share its fetches as they do those of the smallest cache. */
static void add_group(struct listing *listing, const struct access_group *group, double fetches)
{
    double whole = 0;
    FOR_EACH_ELEMENT (group->members, const struct group_member, member)
        whole += member->fetches;
    if (group->caller.code || none_or_unknown(whole)) {
        add_fetches_at(listing, &group->place, fetches);
        return;
    }
    FOR_EACH_ELEMENT (group->members, const struct group_member, member)
        add_fetches_at(listing, &member->place, fetches * member->fetches / whole);
}

static void add_fetches(struct listing *listing, struct report *report)
{
    FOR_EACH_IN (report_memory(report)->groups, const struct access_group, group) {
        double fetches = group_traffic(group, &report_cache_targets(report)->chosen).fetches;
        if (fetches > 0)
            add_group(listing, group, fetches);
    }
}

static void mark_line(struct listed_line *line, const struct issue *issue, guint number)
{
    g_string_append_printf(line->kinds, "%s%s", line->kinds->len ? " " : "", issue->kind->name);
    g_string_append_printf(line->numbers, "%s%u", line->numbers->len ? " " : "", number);
}

static void add_issues(struct listing *listing, struct report *report, struct sheet *sheet)
{
    const GPtrArray *issues = report_issues(report)->issues;
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < issues->len; i++) {
        const struct issue *issue = issues->pdata[i];
        struct listed_line *line = line_at(listing, issue->place.file, issue->place.line);
        struct listed_line *other = line_at(listing, issue->other.file, issue->other.line);
        if (other && other != line)
            mark_line(other, issue, i + 1);
        if (line) {
            mark_line(line, issue, i + 1);
            g_string_append_printf(key, "%s%u %s", key->len ? ", " : "", i + 1, issue->kind->name);
        }
    }
    if (key->len)
        sheet_add_note(sheet, "Issues: %s.", key->str);
}

static double line_weight(const struct listing *listing, const struct listed_line *line)
{
    return fmax(share_or_zero(line->time_s, listing->time_s), share_or_zero(line->fetches, listing->fetches));
}

static int by_file_and_number(const void *left, const void *right)
{
    const struct listed_line *a = left, *b = right;
    if (a->file_weight != b->file_weight)
        return compare_falling(a->file_weight, b->file_weight);
    int order = strcmp(a->file, b->file);
    return order ? order : compare_integers(a->number, b->number);
}

/* The heaviest file first. */
static GPtrArray *sorted_lines(const struct listing *listing)
{
    g_autoptr(GHashTable) weights = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    GPtrArray *lines = g_ptr_array_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, listing->lines);
    for (struct listed_line *line; g_hash_table_iter_next(&iterator, (void **)&line, NULL);) {
        double *weight = g_hash_table_lookup(weights, line->file);
        if (!weight)
            g_hash_table_insert(weights, (void *)line->file, weight = g_new0(double, 1));
        *weight += line_weight(listing, line);
        g_ptr_array_add(lines, line);
    }
    FOR_EACH_IN (lines, struct listed_line, line)
        line->file_weight = *(double *)g_hash_table_lookup(weights, line->file);
    sort_items(lines, by_file_and_number);
    return lines;
}

static bool is_near_hot_line(const struct listing *listing, const struct listed_line *line)
{
    for (int offset = -LINES_AROUND_HOT; offset <= LINES_AROUND_HOT; offset++) {
        struct listed_line key = {.file = line->file, .number = line->number + offset};
        const struct listed_line *near = g_hash_table_lookup(listing->lines, &key);
        if (near && (near->kinds->len || line_weight(listing, near) >= HOT_LINE_SHARE))
            return true;
    }
    return false;
}

static void add_row(struct sheet *sheet, const struct listing *listing, const struct listed_line *line)
{
    struct sheet_row *row = sheet_add_row(sheet);
    row->is_minor = !is_near_hot_line(listing, line);
    row_set_text(row, "file", line->file);
    row_set(row, "line", (double)line->number);
    row_set(row, "time_s", line->time_s > 0 ? line->time_s : NAN);
    row_set(row, "fetches", line->fetches > 0 ? round(line->fetches) : NAN);
    row_set_text(row, "issues", line->kinds->len ? line->kinds->str : NULL);
    row_set_text(row, "issue_numbers", line->numbers->len ? line->numbers->str : NULL);
    row_set_text(row, "text", line->text);
}

static void add_notes(struct report *report, struct sheet *sheet)
{
    g_autofree char *cache = cache_target_describe(&report_cache_targets(report)->chosen);
    if (!report_memory(report)->no_traffic)
        sheet_add_note(sheet, "Fetches are sampled, and for the %s.", cache);
    if (run_has_note(report->run, REDACTED_TOPIC))
        sheet_add_note(sheet, "The profile is redacted, so it holds no source text.");
    else if (ROW_COUNT(report->run, source_lines) == 0)
        sheet_add_note(
            sheet, "The profile holds no source text. spot-merge adds it if it can read the source files.");
    view_note_full_mode(report, sheet, "Full mode distorts the times.");
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) table = g_hash_table_new_full(hash_line, is_same_line, destroy_line, NULL);
    struct listing listing = {.lines = table};
    FOR_EACH_ROW (report->run, source_lines, source) {
        struct listed_line *line = line_at(&listing, run_text(report->run, source->file), source->line);
        if (line)
            line->text = run_text(report->run, source->text);
    }
    add_times(&listing, report);
    add_fetches(&listing, report);
    add_issues(&listing, report, sheet);
    g_autoptr(GPtrArray) lines = sorted_lines(&listing);
    bool has_hot_line = false;
    FOR_EACH_IN (lines, const struct listed_line, line)
        has_hot_line |= is_near_hot_line(&listing, line);
    for (guint i = 0; has_hot_line && i < lines->len; i++)
        add_row(sheet, &listing, lines->pdata[i]);
    sheet->shows_all_rows = true;
    if (!has_hot_line && !view_lacks_rank(report, sheet)) {
        g_autoptr(GPtrArray) causes = missing_lines_describe(report);
        return sheet_set_unavailable(sheet, "No hot code has source lines.%s%s", causes->len ? " " : "",
                                     causes->len ? (const char *)causes->pdata[0] : "");
    }
    add_notes(report, sheet);
    return true;
}

static const struct view view = {
    .name = "source",
    .title = "Source",
    .purpose = "hot source lines with their time, fetches and issues",
    .chapter = CHAPTER_MEMORY,
    .place = 20,
    .variants = VARIANTS_BY_CACHE,
    .columns = columns,
    .fill = fill,
};
REGISTER_VIEW(view);
