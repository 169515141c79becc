#include "analysis/views/frame/view.h"

#include "analysis/model/run/facts.h"
#include "analysis/views/frame/unknown.h"

#include <string.h>

DECLARE_REGISTRY(spot_views, struct view);

/* From the whole run down to the line; a view that is not listed comes last. */
static const struct {
    const char *view, *chapter;
} reading_order[] = {{"summary", ""},         {"issues", ""},          {"loops", "Memory"},
                     {"source", "Memory"},    {"curves", "Memory"},    {"groups", "Memory"},
                     {"objects", "Memory"},   {"functions", "Time"},   {"callgraph", "Time"},
                     {"paths", "Time"},       {"threads", "Parallel"}, {"mpi", "Parallel"},
                     {"traffic", "Parallel"}, {"openmp", "Parallel"},  {"roofline", "Machine"},
                     {"counters", "Machine"}, {"energy", "Machine"},   {"scaling", "Runs"},
                     {"compare", "Runs"},     {"runs", "Runs"},        {NULL, "More"}};

static size_t place_of(const struct view *view)
{
    size_t place = 0;
    while (reading_order[place].view && strcmp(reading_order[place].view, view->name) != 0)
        place++;
    return place;
}

const char *view_chapter(const struct view *view)
{
    return reading_order[place_of(view)].chapter;
}

static int compare_views(const void *a, const void *b)
{
    return (int)place_of(*(const struct view *const *)a) - (int)place_of(*(const struct view *const *)b);
}

const struct view **view_list(void)
{
    GPtrArray *views = g_ptr_array_new();
    FOR_EACH_REGISTERED (spot_views, entry)
        g_ptr_array_add(views, (void *)*entry);
    g_ptr_array_sort(views, compare_views);
    g_ptr_array_add(views, NULL);
    return (const struct view **)g_ptr_array_free(views, FALSE);
}

const struct view *view_find(const char *name)
{
    FOR_EACH_REGISTERED (spot_views, entry)
        if (g_ascii_strcasecmp((*entry)->name, name) == 0)
            return *entry;
    return NULL;
}

/* Whether it shows times of code and says nothing of their distortion. Elapsed time holds in any mode. */
static bool lacks_full_mode_note(const struct sheet *sheet)
{
    for (size_t i = 0; i < sheet->notes->len; i++)
        if (g_str_has_prefix(sheet->notes->pdata[i], "Full mode"))
            return false;
    for (size_t i = 0; sheet->rows->len && i < sheet->columns->len; i++)
        if (sheet_column_at(sheet, i)->unit == UNIT_SECONDS)
            return sheet_find_column(sheet, "elapsed_s") < 0;
    return false;
}

bool view_lacks_rank(const struct report *report, struct sheet *sheet)
{
    bool lacks_rank = report->run->folded && report->rank != EVERY_ID;
    if (lacks_rank)
        sheet_set_unavailable(
            sheet,
            "A run of this size keeps this only as a sum over all ranks. Report on the rank's own file.");
    return lacks_rank;
}

struct sheet *view_make_sheet(const struct view *view, struct report *report, GError **error)
{
    struct sheet *sheet = sheet_create(view->title, view->columns);
    sheet->name = view->name;
    g_autofree char *unknown = unknown_reason(report, view->name, NULL);
    if (unknown)
        sheet_set_unavailable(sheet, "%s", unknown);
    else if (!view->fill(report, sheet, error)) {
        sheet_destroy(sheet);
        return NULL;
    }
    unknown_clear_cells(report, sheet);
    if (report_facts(report)->mode == MODE_FULL && lacks_full_mode_note(sheet))
        sheet_add_note(sheet, "Full mode distorts the times.");
    return sheet;
}

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn one word into the other.
 */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, columns = strlen(b) + 1;
    size_t *cost = g_new0(size_t, rows * columns);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            size_t here = i * columns + j;
            if (i == 0 || j == 0) {
                cost[here] = i + j;
                continue;
            }
            cost[here] = MIN(MIN(cost[here - 1], cost[here - columns]) + 1,
                             cost[here - columns - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[here] = MIN(cost[here], cost[here - 2 * columns - 2] + 1);
        }
    }
    size_t distance = cost[rows * columns - 1];
    g_free(cost);
    return distance;
}

const char *closest_name(const char *typed, const char *const *names)
{
    const size_t shortest_fragment = 3, letters_per_slip = 4;
    g_autofree char *word = g_ascii_strdown(typed, -1);
    size_t length = strlen(word), least = 2 + length / letters_per_slip;
    const char *closest = NULL;
    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        if (length >= shortest_fragment && (g_str_has_prefix(*names, word) || g_str_has_prefix(word, *names)))
            distance = MIN(distance, 1);
        if (distance < least && distance < length) {
            least = distance;
            closest = *names;
        }
    }
    return closest;
}
