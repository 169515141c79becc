#include "analysis/cli/explain.h"

#include "analysis/advice/issue_list.h"
#include "analysis/base/spelling.h"

#include <string.h>

static const struct report_option options[] = {
    {"explain", "KIND", "teach the idea behind a kind of issue; 'list' names them all"}, {0}};

static const struct sheet_column list_columns[] = {
    {"kind", "Kind", UNIT_TEXT, SHOW_ALWAYS, "The name for --explain."},
    {"class", "Class", UNIT_TEXT, SHOW_USUALLY,
     "A slowspot, an opportunity, or a loss in parallel execution."},
    {"group", "Group", UNIT_TEXT, SHOW_NEVER, "What it costs."},
    {"title", "Meaning", UNIT_TEXT, SHOW_ALWAYS, "What is wrong, in one line."},
    {0}};

static const struct issue_kind *find_kind(const char *name)
{
    g_autofree const struct issue_kind **kinds = issue_kinds();
    for (size_t i = 0; kinds[i]; i++)
        if (g_ascii_strcasecmp(kinds[i]->name, name) == 0)
            return kinds[i];
    return NULL;
}

static bool check(const struct report *report, GError **error)
{
    const char *name = report_option(report, "explain");
    if (!name || strcmp(name, "list") == 0 || find_kind(name))
        return true;
    g_autofree const struct issue_kind **kinds = issue_kinds();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; kinds[i]; i++)
        g_ptr_array_add(names, (void *)kinds[i]->name);
    g_ptr_array_add(names, NULL);
    const char *closest = spelling_closest(name, (const char *const *)names->pdata);
    if (closest)
        return report_refuse_usage(error, "--explain %s: no such kind of issue; did you mean %s?", name,
                                   closest);
    return report_refuse_usage(error, "--explain %s: no such kind of issue; --explain list names them all",
                               name);
}

static struct sheet *list_kinds(void)
{
    struct sheet *sheet = sheet_create("Kinds of issue", list_columns);
    sheet->shows_all_rows = true;
    g_autofree const struct issue_kind **kinds = issue_kinds();
    for (size_t i = 0; kinds[i]; i++) {
        struct sheet_row *row = sheet_add_row(sheet);
        row_set_text(row, "kind", kinds[i]->name);
        row_set_text(row, "class", issue_class_name(kinds[i]->class));
        row_set_text(row, "group", issue_group_name(kinds[i]->group));
        row_set_text(row, "title", kinds[i]->title);
    }
    return sheet;
}

struct sheet *explain_make_sheet(const struct report *report)
{
    const char *name = report_option(report, "explain");
    if (!name)
        return NULL;
    const struct issue_kind *kind = find_kind(name);
    if (!kind)
        return list_kinds();
    g_autofree char *title =
        g_strdup_printf("%s (%s): %s", kind->name, issue_class_name(kind->class), kind->title);
    struct sheet *sheet = sheet_create(title, NULL);
    g_auto(GStrv) paragraphs = g_strsplit(kind->explanation, "\n\n", -1);
    for (size_t i = 0; paragraphs[i]; i++)
        g_ptr_array_add(sheet->leads, g_strdup(paragraphs[i]));
    if (kind->example)
        g_ptr_array_add(sheet->leads, issue_example_text(&kind->example->c, kind->example_number));
    for (size_t i = 0; i < G_N_ELEMENTS(kind->other_examples) && kind->other_examples[i]; i++)
        g_ptr_array_add(sheet->leads, issue_example_text(&kind->other_examples[i]->c, kind->example_number));
    return sheet;
}

const struct option_group explain_options = {
    .name = "explain", .title = "Learning:", .options = options, .check = check};
