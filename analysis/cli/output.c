#include "analysis/cli/output.h"

#include "analysis/model/timeline/run_part.h"
#include "analysis/page/front_page.h"
#include "analysis/page/whole_report.h"
#include "analysis/render/html/html.h"
#include "analysis/views/frame/absent_columns.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TEXT_ROWS 20
#define DEFAULT_HTML_ROWS 200

/* NULL for standard output. */
static const char *output_path(const struct report *report)
{
    const char *path = report_option(report, "output");
    return g_strcmp0(path, "-") == 0 ? NULL : path;
}

static char *view_path(const char *folder, const struct view *view)
{
    return g_strdup_printf("%s/%s.csv", folder, view->name);
}

static bool check_path(const struct command *command, const struct report *report, const char *path,
                       GError **error)
{
    for (char **file = command->files; *file; file++)
        if (!outfile_spare_input(path, *file + (**file == '@'), error))
            return false;
    for (const char *const *file = report_option_values(report, "platform"); *file; file++)
        if (!outfile_spare_input(path, *file, error))
            return false;
    return outfile_check(path, &report_outfile, error);
}

bool output_check(const struct command *command, const struct report *report, GError **error)
{
    const char *folder = report_option(report, "csv");
    if (!folder)
        return !output_path(report) || check_path(command, report, output_path(report), error);
    FOR_EACH_IN (view_list(), const struct view, view) {
        g_autofree char *path = view_path(folder, view);
        if (g_file_test(folder, G_FILE_TEST_EXISTS) && !check_path(command, report, path, error))
            return false;
    }
    return true;
}

static bool write_out(const struct report *report, const GString *out, GError **error)
{
    return outfile_write(&(struct outfile){output_path(report), out->str, out->len}, 1, &report_outfile,
                         error);
}

static struct text_style text_style(const struct command *command, const struct report *report)
{
    const char *no_colour = g_getenv("NO_COLOR");
    return (struct text_style){.rows = command->top ? command->top : DEFAULT_TEXT_ROWS,
                               .has_colour = !report_option(report, "output") && isatty(STDOUT_FILENO) &&
                                             !(no_colour && *no_colour) &&
                                             g_strcmp0(g_getenv("TERM"), "dumb") != 0};
}

static bool sort_sheet(struct sheet *sheet, const char *key, GError **error)
{
    g_autofree char *name = g_strndup(key, strcspn(key, ":"));
    const char *direction = key + strlen(name);
    int column = sheet_find_column(sheet, name);
    if (column < 0) {
        g_autofree const char **names = g_new0(const char *, sheet->columns->len + 1);
        for (size_t i = 0; i < sheet->columns->len; i++)
            names[i] = sheet_column_at(sheet, i)->name;
        return command_refuse_name(error, "column", name, names);
    }
    if (*direction && strcmp(direction, ":up") != 0 && strcmp(direction, ":down") != 0)
        return report_refuse_usage(error, "--sort %s: the direction is :up or :down", key);
    bool is_text = unit_is_text(sheet_column_at(sheet, column)->unit);
    sheet_sort(sheet, name, *direction ? strcmp(direction, ":down") == 0 : !is_text);
    return true;
}

static void apply_top(const struct command *command, struct sheet *sheet, enum format format)
{
    if (!command->top)
        return;
    sheet->shows_all_rows = false;
    FOR_EACH_IN (sheet->parts, struct sheet, part)
        part->shows_all_rows = false;
    if (format != FORMAT_TEXT && sheet->rows->len > command->top)
        g_ptr_array_set_size(sheet->rows, (int)command->top);
}

static void warn_if_unavailable(struct report *report, const struct sheet *sheet)
{
    if (sheet->unavailable)
        report_warn(report, "%s: %s", sheet->name ? sheet->name : sheet->title, sheet->unavailable);
}

static void warn_if_not_narrowed(struct report *report, const struct view *view)
{
    if (view->wholes & SPLIT_RANK && report->rank != EVERY_ID)
        report_warn(report, "%s: --rank does not narrow this view", view->name);
    if (view->wholes & SPLIT_THREAD && report->thread != EVERY_ID)
        report_warn(report, "%s: --thread does not narrow this view", view->name);
}

static bool render_chart(const struct sheet *sheet, size_t number, GString *out, GError **error)
{
    g_autoptr(GPtrArray) charts = g_ptr_array_new();
    for (size_t part = 0; part <= sheet->parts->len; part++) {
        const struct sheet *owner = part ? sheet->parts->pdata[part - 1] : sheet;
        FOR_EACH_IN (owner->charts, struct chart, chart)
            g_ptr_array_add(charts, chart);
    }
    if (!charts->len && sheet->unavailable)
        return report_refuse_input(error, "%s: %s", sheet->name, sheet->unavailable);
    if (number > charts->len)
        return report_refuse_usage(error, "the view %s has %u chart%s, so there is no chart %zu", sheet->name,
                                   charts->len, charts->len == 1 ? "" : "s", number);
    return render_svg(out, charts->pdata[number - 1]) ||
           report_refuse_input(error, "chart %zu of the view %s has no point to draw", number, sheet->name);
}

static bool is_one_table(enum format format)
{
    return format == FORMAT_CSV || format == FORMAT_JSON;
}

static bool render_document(const struct command *command, struct report *report, const struct sheet *first,
                            GString *out, GError **error)
{
    struct document *document = whole_report_create(report, first, error);
    if (!document)
        return false;
    html_document(out, document, command->top ? command->top : DEFAULT_HTML_ROWS);
    document_destroy(document);
    return true;
}

bool output_sheet(const struct command *command, struct report *report, struct sheet *sheet, GError **error)
{
    const char *key = report_option(report, "sort");
    /* These formats show no tree, so there is none to keep. */
    if (is_one_table(command->format))
        FOR_EACH_IN (sheet->rows, struct sheet_row, row)
            row->depth = 0;
    if (key && !sort_sheet(sheet, key, error))
        return false;
    apply_top(command, sheet, command->format);

    g_autoptr(GString) out = g_string_new(NULL);
    switch (command->format) {
    case FORMAT_CSV:
        warn_if_unavailable(report, sheet);
        render_csv(out, sheet, command->dialect);
        break;
    case FORMAT_JSON:
        warn_if_unavailable(report, sheet);
        render_json(out, sheet);
        break;
    case FORMAT_HTML:
        if (!render_document(command, report, sheet, out, error))
            return false;
        break;
    case FORMAT_SVG:
        if (!render_chart(sheet, command->chart, out, error))
            return false;
        break;
    default:
        render_text(out, sheet, text_style(command, report));
    }
    return write_out(report, out, error);
}

/* A view that lacks an option of its own, or a second run, gets its header alone. */
static struct sheet *sheet_or_header(const struct view *view, struct report *report, GError **error)
{
    if (report->whole || !view->applies || view->applies(report))
        return view_make_sheet(view, report, error);
    struct sheet *sheet = view_make_sheet(view, report, NULL);
    return sheet ? sheet : sheet_create(view->title, view->columns);
}

static void clear_file(void *data)
{
    struct outfile *file = data;
    g_free((char *)file->path);
    g_free((void *)file->bytes);
}

/* The tables are written together, so that a failure leaves no mixture of two runs. */
static bool write_tables(const char *folder, const GArray *files, GError **error)
{
    bool is_new = !g_file_test(folder, G_FILE_TEST_EXISTS);
    if (g_mkdir_with_parents(folder, 0777) != 0)
        return report_refuse_input(error, "%s: %s", folder, g_strerror(errno));
    if (outfile_write((const struct outfile *)files->data, files->len, &report_outfile, error))
        return true;
    if (is_new)
        rmdir(folder);
    return false;
}

static bool write_every_view(const struct command *command, struct report *report, const char *folder,
                             GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(struct outfile));
    g_array_set_clear_func(files, clear_file);
    FOR_EACH_IN (view_list(), const struct view, view) {
        struct sheet *sheet = sheet_or_header(view, report, error);
        if (!sheet)
            return false;
        GString *out = g_string_new(NULL);
        warn_if_unavailable(report, sheet);
        warn_if_not_narrowed(report, view);
        apply_top(command, sheet, FORMAT_CSV);
        render_csv(out, sheet, command->dialect);
        sheet_destroy(sheet);
        struct outfile file = {.path = view_path(folder, view), .size = out->len};
        file.bytes = g_string_free(out, FALSE);
        g_array_append_val(files, file);
    }
    return write_tables(folder, files, error);
}

static bool render_whole(const struct command *command, struct report *report, GString *out, GError **error)
{
    if (command->format == FORMAT_EXPORT) {
        g_autofree char *unknown =
            absent_columns_reason(report, command->export->name, command->export->takes_all_runs, NULL);
        return unknown ? report_refuse_input(error, "%s", unknown)
                       : command->export->write(report, out, error);
    }
    if (command->format == FORMAT_HTML)
        return render_document(command, report, NULL, out, error);
    struct page *page = front_page_create(report);
    render_page_text(out, page, text_style(command, report));
    page_destroy(page);
    return true;
}

bool output_report(const struct command *command, struct report *report, GError **error)
{
    const char *folder = report_option(report, "csv");
    /* The other formats say it themselves. */
    if (report->whole && (folder || is_one_table(command->format))) {
        g_autofree char *limits = run_part_describe(report);
        report_warn(report, "%s", limits);
    }
    if (folder)
        return write_every_view(command, report, folder, error);

    const struct view *view =
        command->view || !is_one_table(command->format) ? command->view : view_find("summary");
    if (!view || command->format == FORMAT_EXPORT) {
        g_autoptr(GString) out = g_string_new(NULL);
        return render_whole(command, report, out, error) && write_out(report, out, error);
    }
    warn_if_not_narrowed(report, view);
    struct sheet *sheet = view_make_sheet(view, report, error);
    bool is_done = sheet && output_sheet(command, report, sheet, error);
    sheet_destroy(sheet);
    return is_done;
}
