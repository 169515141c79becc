#include "analysis/views/frame/shown_names.h"

#include "analysis/model/run/kernel_labels.h"
#include "analysis/model/run/loop_labels.h"
#include "analysis/model/run/readable_names.h"

#include <string.h>

#define PATH_SEPARATOR " > "

/* The functions that bear one name. */
struct namesakes {
    GPtrArray *functions;
    unsigned copy;         /* tells clones of one function apart, from 1; 0 if there is no need */
    struct code_name name; /* no text until it is asked for */
    const char *kernel;    /* the label that they all have, from then on; or NULL */
};

static void destroy_namesakes(void *data)
{
    struct namesakes *namesakes = data;
    g_ptr_array_unref(namesakes->functions);
    code_name_clear(&namesakes->name);
    g_free(namesakes);
}

static struct namesakes *namesakes_of(GHashTable *names, const char *text)
{
    struct namesakes *namesakes = g_hash_table_lookup(names, text);
    if (!namesakes) {
        g_hash_table_insert(names, g_strdup(text), namesakes = g_new0(struct namesakes, 1));
        namesakes->functions = g_ptr_array_new();
    }
    return namesakes;
}

static void number_clones(GHashTable *names)
{
    g_autoptr(GHashTable) families =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GList) texts = g_list_sort(g_hash_table_get_keys(names), (GCompareFunc)strcmp);
    for (const GList *text = texts; text; text = text->next) {
        struct readable_name readable = readable_name_of_text(text->data);
        if (readable.is_clone && !readable.name.remark) {
            GPtrArray *clones = g_hash_table_lookup(families, readable.name.text);
            if (!clones)
                g_hash_table_insert(families, g_strdup(readable.name.text), clones = g_ptr_array_new());
            g_ptr_array_add(clones, namesakes_of(names, text->data));
            if (clones->len > 1 || g_hash_table_contains(names, readable.name.text)) {
                ((struct namesakes *)clones->pdata[0])->copy = 1;
                namesakes_of(names, text->data)->copy = clones->len;
            }
        }
        code_name_clear(&readable.name);
    }
}

static void *gather_names(struct report *report)
{
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_namesakes);
    FOR_EACH_ROW (report->run, functions, function)
        g_ptr_array_add(namesakes_of(names, run_text(report->run, function->name))->functions,
                        (void *)function);
    number_clones(names);
    return names;
}

/* No text unless all of them read the same. */
static struct code_name common_name(const struct run *run, const GPtrArray *functions)
{
    struct code_name common = {0};
    FOR_EACH_IN (functions, const struct functions_row, function) {
        struct code_name name = readable_name_of_function(run, function).name;
        bool differs = common.text &&
                       (strcmp(name.text, common.text) != 0 || g_strcmp0(name.remark, common.remark) != 0);
        code_name_clear(&common);
        common = name;
        if (differs) {
            code_name_clear(&common);
            break;
        }
    }
    return common;
}

static const char *common_kernel(const struct run *run, const GPtrArray *functions)
{
    const char *common = NULL;
    FOR_EACH_IN (functions, const struct functions_row, function) {
        const char *kernel = kernel_label_of_function(run, function->function);
        if (!kernel || (common && strcmp(common, kernel) != 0))
            return NULL;
        common = kernel;
    }
    return common;
}

static const struct namesakes *named(struct report *report, const char *text)
{
    static const struct model_kind kind = {gather_names, (GDestroyNotify)g_hash_table_unref};
    struct namesakes *namesakes = namesakes_of(report_model(report, &kind), text);
    struct code_name *name = &namesakes->name;
    if (name->text)
        return namesakes;
    *name = common_name(report->run, namesakes->functions);
    namesakes->kernel = common_kernel(report->run, namesakes->functions);
    if (!name->text)
        *name = readable_name_of_text(text).name;
    if (namesakes->copy && !name->remark) {
        name->remark = g_strdup_printf("the compiler's copy %u", namesakes->copy);
        name->mark = g_strdup_printf("copy %u", namesakes->copy);
    }
    return namesakes;
}

/* `kernel` may be NULL, for that of the function. Clear the result. */
static struct code_name name_for(struct report *report, const char *text, const char *kernel)
{
    const struct namesakes *namesakes = named(report, text);
    struct code_name name = {g_strdup(namesakes->name.text), g_strdup(namesakes->name.remark),
                             g_strdup(namesakes->name.mark)};
    readable_name_add_kernel(&name, kernel ? kernel : namesakes->kernel);
    return name;
}

struct code_name shown_names_of(struct report *report, const char *function)
{
    return name_for(report, function, NULL);
}

/* A path has no room for remarks, so its functions get their marks. */
static char *marked_path(struct report *report, const char *path)
{
    GString *marked = g_string_new(NULL);
    for (const char *end; path; path = end ? end + strlen(PATH_SEPARATOR) : NULL) {
        end = short_name_find(path, PATH_SEPARATOR);
        g_autofree char *text = g_strndup(path, end ? (size_t)(end - path) : strlen(path));
        struct code_name name = name_for(report, text, NULL);
        g_string_append(marked, name.text);
        if (name.mark)
            g_string_append_printf(marked, " (%s)", name.mark);
        code_name_clear(&name);
        g_string_append(marked, end ? PATH_SEPARATOR : "");
    }
    return g_string_free(marked, FALSE);
}

static void name_cell(struct report *report, struct sheet_cell *cell, const char *kernel)
{
    code_name_clear(&cell->name);
    if (short_name_find(cell->text, PATH_SEPARATOR)) {
        cell->name.text = marked_path(report, cell->text);
        return;
    }
    cell->name = name_for(report, cell->text, kernel);
}

/* Kernels that were inlined in one function still have a loop each. */
static const char *kernel_of_row(struct report *report, const struct sheet_row *row)
{
    if (!ROW_COUNT(report->run, named_region_samples) || sheet_find_column(row->sheet, "function") < 0)
        return NULL;
    const char *loop = sheet_find_column(row->sheet, "loop") >= 0 ? row_text(row, "loop") : NULL;
    const char *kernel = loop ? kernel_label_of_loop(report->run, loop_label_find(report, loop)) : NULL;
    const char *function = row_text(row, "function");
    return kernel || !function ? kernel : named(report, function)->kernel;
}

static void name_row(struct report *report, struct sheet_row *row)
{
    const struct sheet *sheet = row->sheet;
    const char *kernel = kernel_of_row(report, row);
    if (kernel && sheet_find_column(sheet, "kernel") >= 0)
        row_set_text(row, "kernel", kernel);
    for (size_t i = 0; i < sheet->columns->len && !row->is_minor; i++)
        if (row->cells[i].unit == UNIT_FUNCTION && cell_is_known(&row->cells[i]) &&
            sheet_column_at(sheet, i)->show != SHOW_NEVER)
            name_cell(report, &row->cells[i],
                      g_str_equal(sheet_column_at(sheet, i)->name, "function") ? kernel : NULL);
}

static void name_frames(struct report *report, const struct chart *flame)
{
    FOR_EACH_IN (flame->series, const struct chart_series, series)
        FOR_EACH_ELEMENT (series->points, struct chart_point, point) {
            g_autofree char *text = point->label;
            point->label = marked_path(report, text);
        }
}

void shown_names_add(struct report *report, struct sheet *sheet)
{
    FOR_EACH_IN (sheet->rows, struct sheet_row, row)
        name_row(report, row);
    FOR_EACH_IN (sheet->charts, const struct chart, chart)
        if (chart->kind == CHART_FLAME)
            name_frames(report, chart);
    FOR_EACH_IN (sheet->parts, struct sheet, part)
        shown_names_add(report, part);
}
