/* Time by file, with the program's calls that lead there. */
#include "analysis/base/numbers.h"
#include "analysis/model/calls/module_times.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/views/frame/call_rows.h"

/* A library or a call is worth naming from this share of all CPU time. */
#define NAMED_SHARE 0.01
#define LISTED_CALLS 10

// clang-format off
#define LIBRARY_COLUMN(show) {"library", "Library", UNIT_TEXT, show, "Its familiar name, which several files may share."}
#define ENTRY_COLUMN {"entry", "Entered by", UNIT_FUNCTION, SHOW_USUALLY, "The library's function that the call reached."}
#define CALL_COLUMNS \
    {"file", "Source", UNIT_FILE, SHOW_USUALLY, "The source file of that call."}, \
    {"line", "Line", UNIT_INTEGER, SHOW_USUALLY, "The line in that file."}, \
    {"through", "Through", UNIT_TEXT, SHOW_IF_ROOM, "The library that the program called, if that is another."}
// clang-format on

static const struct sheet_column columns[] = {
    {"module", "Module", UNIT_TEXT, SHOW_ALWAYS, "The file of the program or library, without its folder."},
    LIBRARY_COLUMN(SHOW_IF_ROOM),
    SELF_COLUMN,
    SHARE_COLUMN("share"),
    {"total_s", "Total", UNIT_SECONDS, SHOW_IF_ROOM, "CPU time in it and in all that it calls."},
    ENTRY_COLUMN,
    {"top_caller", "Top caller", UNIT_FUNCTION, SHOW_ALWAYS,
     "The program's function whose calls lead to most of its time, through other libraries too."},
    CALL_COLUMNS,
    {"caller_share", "From it", UNIT_RATIO, SHOW_IF_ROOM, "The part of self_s that the top caller leads to."},
    {"path", "Path", UNIT_TEXT, SHOW_NEVER, "The file as it was loaded."},
    BASIS_COLUMN,
    {0}};

static const struct sheet_column call_columns[] = {
    LIBRARY_COLUMN(SHOW_ALWAYS),
    ENTRY_COLUMN,
    {"self_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "CPU time in that library below this call."},
    SHARE_COLUMN("share"),
    {"caller", "Called from", UNIT_FUNCTION, SHOW_ALWAYS,
     "The program's innermost function on the way there."},
    CALL_COLUMNS,
    BASIS_COLUMN,
    {0}};

static void set_time(struct report *report, const struct call_tree *tree, struct sheet_row *row,
                     const struct call_figures *self)
{
    row_set(row, "self_s", self->cpu_s);
    row_set(row, "share", call_tree_share(tree, self));
    row_set_basis(row, report_time_basis(report, self->samples));
}

static void set_entry(const struct run *run, struct sheet_row *row, const char *caller_column,
                      const struct library_entry *entry)
{
    row_set_text(row, "entry", entry->function);
    row_set_text(row, "through", entry->through ? entry->through->name : NULL);
    if (!entry->site)
        return;
    struct named_place place = place_of_code(run, entry->site);
    row_set_text(row, caller_column, place.function);
    row_set_text(row, "file", place.file);
    row_set(row, "line", place.line ? (double)place.line : NAN);
}

static struct sheet_row *add_file(const struct call_rows *rows, const struct module_time *module)
{
    const char *path = run_text(rows->report->run, module->module->path);
    struct sheet_row *row = call_rows_add(rows);
    row_set_text(row, "module", without_folders(path));
    row_set_text(row, "path", path);
    row_set_text(row, "library", module->library->name);
    return row;
}

static void add_sites(const struct call_rows *rows, const struct module_time *module)
{
    FOR_EACH_IN (module->entries, const struct entry_time, call) {
        struct sheet_row *row = add_file(rows, module);
        set_time(rows->report, rows->tree, row, &call->self);
        set_entry(rows->report->run, row, "top_caller", &call->entry);
    }
}

static void add_module(const struct call_rows *rows, const struct module_time *module)
{
    const struct run *run = rows->report->run;
    struct entry_time top = module_top_caller(run, module);
    struct sheet_row *row = add_file(rows, module);
    set_time(rows->report, rows->tree, row, &module->self);
    row_set(row, "total_s", module->total.cpu_s);
    set_entry(run, row, "top_caller", &top.entry);
    row_set(row, "caller_share", top.entry.site ? share_of(top.self.cpu_s, module->self.cpu_s) : NAN);
    row->is_minor = module->self.cpu_s == 0;
}

static void add_rows(const struct call_rows *rows)
{
    struct module_times *times = module_times_create(rows->report, rows->tree, rows->selection);
    FOR_EACH_IN (times->modules, const struct module_time, module)
        (rows->report->by == SPLIT_SITE ? add_sites : add_module)(rows, module);
    FOR_EACH_IN (times->stand_ins, const struct call_function, function) {
        struct sheet_row *row = call_rows_add(rows);
        row_set_text(row, "module", function->place.function);
        set_time(rows->report, rows->tree, row, &function->self);
    }
    if (times->unlisted.cpu_s > 0) {
        struct sheet_row *row = call_rows_add(rows);
        row_set_text(row, "module", "(unknown file)");
        set_time(rows->report, rows->tree, row, &times->unlisted);
    }
    module_times_destroy(times);
    if (!(rows->report->by & (SPLIT_RANK | SPLIT_THREAD)))
        sheet_sort(rows->sheet, "self_s", true);
    call_rows_add_traced(rows, "module");
}

static void add_lead(struct report *report, struct sheet *sheet)
{
    g_autoptr(GString) list = g_string_new(NULL);
    FOR_EACH_IN (report_module_times(report)->libraries, const struct module_time, sum) {
        double share = call_tree_share(report_call_tree(report), &sum->self);
        if (share >= NAMED_SHARE)
            g_string_append_printf(list, "%s%s %s", list->len ? ", " : "", sum->library->name,
                                   READABLE(share, UNIT_RATIO));
    }
    if (list->len)
        sheet_add_lead(sheet, "CPU time by library: %s.", list->str);
}

static int compare_calls(const void *a, const void *b)
{
    return compare_falling(((const struct entry_time *)a)->self.cpu_s,
                           ((const struct entry_time *)b)->self.cpu_s);
}

static void add_calls(struct report *report, struct sheet *sheet)
{
    const struct call_tree *tree = report_call_tree(report);
    g_autoptr(GPtrArray) calls = g_ptr_array_new();
    FOR_EACH_IN (report_module_times(report)->libraries, const struct module_time, sum)
        FOR_EACH_IN (sum->entries, struct entry_time, call)
            if (!sum->library->is_program && call_tree_share(tree, &call->self) >= NAMED_SHARE)
                g_ptr_array_add(calls, call);
    sort_items(calls, compare_calls);
    struct sheet *part =
        calls->len ? sheet_add_part(sheet, "Costliest calls into libraries", call_columns) : NULL;
    for (size_t i = 0; i < calls->len && i < LISTED_CALLS; i++) {
        const struct entry_time *call = calls->pdata[i];
        struct sheet_row *row = sheet_add_row(part);
        row_set_text(row, "library", call->library->name);
        set_time(report, tree, row, &call->self);
        set_entry(report->run, row, "caller", &call->entry);
    }
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    if (!call_rows_fill(report, sheet, add_rows))
        return true;
    add_lead(report, sheet);
    if (report->by != SPLIT_SITE)
        add_calls(report, sheet);
    return true;
}

static const struct view modules_view = {
    .name = "modules",
    .title = "Libraries",
    .purpose = "time in each library, and the calls that lead there",
    .chapter = CHAPTER_TIME,
    .place = 5,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD | SPLIT_SITE,
    .is_limitable = true,
    .fill = fill,
};
REGISTER_VIEW(modules_view);
