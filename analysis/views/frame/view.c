#include "analysis/views/frame/view.h"

#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"
#include "analysis/model/timeline/run_part.h"
#include "analysis/views/frame/absent_columns.h"
#include "analysis/views/frame/shown_names.h"

DECLARE_REGISTRY(spot_views, struct view);

const char *view_chapter_name(const struct view *view)
{
    static const char *const names[] = {"", "Memory", "Time", "Parallel", "Machine", "Runs"};
    return names[view->chapter];
}

static int compare_views(const void *left, const void *right)
{
    const struct view *a = left, *b = right;
    return a->chapter != b->chapter ? (int)a->chapter - (int)b->chapter : a->place - b->place;
}

const GPtrArray *view_list(void)
{
    static GPtrArray *views;
    if (views)
        return views;
    views = g_ptr_array_new();
    FOR_EACH_REGISTERED (spot_views, entry)
        g_ptr_array_add(views, (void *)*entry);
    sort_items(views, compare_views);
    return views;
}

const struct view *view_find(const char *name)
{
    FOR_EACH_REGISTERED (spot_views, entry)
        if (g_ascii_strcasecmp((*entry)->name, name) == 0)
            return *entry;
    return NULL;
}

void view_add_split_columns(const struct report *report, struct sheet *sheet, const char *before)
{
    if (report->by & (SPLIT_RANK | SPLIT_THREAD))
        sheet_add_column(sheet, (struct sheet_column)RANK_NUMBER_COLUMN, before);
    if (report->by == SPLIT_THREAD)
        sheet_add_column(sheet, (struct sheet_column)THREAD_NUMBER_COLUMN, before);
}

struct sheet_row *view_add_split_row(struct sheet *sheet, uint64_t rank, uint64_t thread)
{
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_if_present(row, "rank", (double)rank);
    row_set_if_present(row, "thread", (double)thread);
    return row;
}

void view_note_full_mode(struct report *report, struct sheet *sheet, const char *note)
{
    if (report_facts(report)->mode != MODE_FULL)
        return;
    sheet_add_note(sheet, "%s", note);
    sheet->warns_of_distortion = true;
}

/* Elapsed time holds in any mode. */
static bool shows_times_of_code(const struct sheet *sheet)
{
    for (size_t i = 0; sheet->rows->len && i < sheet->columns->len; i++)
        if (sheet_column_at(sheet, i)->unit == UNIT_SECONDS)
            return sheet_find_column(sheet, "elapsed_s") < 0;
    return false;
}

bool view_lacks_rank(const struct report *report, struct sheet *sheet)
{
    if (!report->run->folded || report->rank == EVERY_ID)
        return false;
    return sheet_set_unavailable(
        sheet, "A run of this size keeps this only as a sum over all ranks. Report on the rank's own file.");
}

struct sheet *view_make_sheet(const struct view *view, struct report *report, GError **error)
{
    struct sheet *sheet = sheet_create(view->title, view->columns);
    sheet->name = view->name;
    g_autofree char *unknown = absent_columns_reason(report, view->name, view->takes_all_runs, NULL);
    g_autofree char *limits = report->whole ? run_part_describe(report) : NULL;
    if (limits && view->is_limitable)
        sheet_add_lead(sheet, "%s", limits);
    if (limits && !view->is_limitable)
        sheet_set_unavailable(sheet,
                              "This view cannot be limited by --from and --to: the profile has it only for "
                              "the whole run. Only summary, functions, modules and timeline can.");
    else if (unknown)
        sheet_set_unavailable(sheet, "%s", unknown);
    else if (!view->fill(report, sheet, error)) {
        sheet_destroy(sheet);
        return NULL;
    }
    absent_columns_clear_cells(report, sheet, view->takes_all_runs);
    if (!sheet->warns_of_distortion && shows_times_of_code(sheet))
        view_note_full_mode(report, sheet, "Full mode distorts the times.");
    shown_names_add(report, sheet);
    return sheet;
}
