#include "analysis/sheet/sheet.h"

#include "analysis/base/arguments.h"
#include "analysis/base/numbers.h"

#include <math.h>
#include <string.h>

static void destroy_row(void *data)
{
    struct sheet_row *row = data;
    for (size_t i = 0; i < row->sheet->columns->len; i++) {
        g_free(row->cells[i].text);
        code_name_clear(&row->cells[i].name);
    }
    g_free(row->title);
    g_free(row);
}

struct sheet *sheet_create(const char *title, const struct sheet_column *columns)
{
    struct sheet *sheet = g_new0(struct sheet, 1);
    sheet->title = g_strdelimit(g_strdup(title ? title : ""), "\n", ' ');
    sheet->columns = g_array_new(FALSE, FALSE, sizeof(struct sheet_column));
    sheet->rows = g_ptr_array_new_with_free_func(destroy_row);
    sheet->leads = g_ptr_array_new_with_free_func(g_free);
    sheet->notes = g_ptr_array_new_with_free_func(g_free);
    sheet->charts = g_ptr_array_new_with_free_func((GDestroyNotify)chart_destroy);
    sheet->parts = g_ptr_array_new_with_free_func((GDestroyNotify)sheet_destroy);
    for (; columns && columns->name; columns++)
        sheet_add_column(sheet, *columns, NULL);
    return sheet;
}

void sheet_destroy(struct sheet *sheet)
{
    if (!sheet)
        return;
    g_ptr_array_unref(sheet->parts);
    g_ptr_array_unref(sheet->charts);
    g_ptr_array_unref(sheet->notes);
    g_ptr_array_unref(sheet->leads);
    g_ptr_array_unref(sheet->rows);
    g_array_unref(sheet->columns);
    g_free(sheet->unavailable);
    g_free(sheet->title);
    g_free(sheet);
}

int sheet_find_column(const struct sheet *sheet, const char *name)
{
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const char *known = sheet_column_at(sheet, i)->name;
        if (known == name || (*known == *name && strcmp(known, name) == 0))
            return (int)i;
    }
    return -1;
}

static size_t column_index(const struct sheet *sheet, const char *name)
{
    int index = sheet_find_column(sheet, name);
    if (index < 0)
        g_error("the sheet \"%s\" has no column %s", sheet->title, name);
    return index;
}

void sheet_add_column(struct sheet *sheet, struct sheet_column column, const char *before)
{
    g_assert(sheet->rows->len == 0);
    g_array_insert_val(sheet->columns, before ? column_index(sheet, before) : sheet->columns->len, column);
}

bool sheet_has_prose(const struct sheet *sheet)
{
    FOR_EACH_ELEMENT (sheet->columns, const struct sheet_column, column)
        if (column->show == SHOW_AS_PROSE)
            return true;
    return false;
}

struct sheet_row *sheet_add_row(struct sheet *sheet)
{
    struct sheet_row *row = g_malloc0(sizeof *row + sheet->columns->len * sizeof row->cells[0]);
    row->sheet = sheet;
    for (size_t i = 0; i < sheet->columns->len; i++)
        row->cells[i] = (struct sheet_cell){.number = NAN, .unit = sheet_column_at(sheet, i)->unit};
    g_ptr_array_add(sheet->rows, row);
    return row;
}

void sheet_add_lead(struct sheet *sheet, const char *format, ...)
{
    g_ptr_array_add(sheet->leads, FORMAT_ARGUMENTS(format));
}

void sheet_add_note(struct sheet *sheet, const char *format, ...)
{
    char *note = FORMAT_ARGUMENTS(format);
    if (g_ptr_array_find_with_equal_func(sheet->notes, note, g_str_equal, NULL))
        g_free(note);
    else
        g_ptr_array_add(sheet->notes, note);
}

bool sheet_set_unavailable(struct sheet *sheet, const char *format, ...)
{
    g_free(sheet->unavailable);
    sheet->unavailable = FORMAT_ARGUMENTS(format);
    return true;
}

struct chart *sheet_add_chart(struct sheet *sheet, enum chart_kind kind, const char *title)
{
    struct chart *chart = chart_create(kind, title);
    g_ptr_array_add(sheet->charts, chart);
    return chart;
}

struct sheet *sheet_add_part(struct sheet *sheet, const char *title, const struct sheet_column *columns)
{
    struct sheet *part = sheet_create(title, columns);
    g_ptr_array_add(sheet->parts, part);
    return part;
}

/* Takes `text`. */
static struct sheet_cell *fill_cell(struct sheet_row *row, const char *column, double number, char *text)
{
    struct sheet_cell *cell = &row->cells[column_index(row->sheet, column)];
    g_free(cell->text);
    code_name_clear(&cell->name);
    cell->text = text;
    cell->number = isfinite(number) ? number : NAN;
    return cell;
}

void row_set(struct sheet_row *row, const char *column, double value)
{
    struct sheet_cell *cell = fill_cell(row, column, value, NULL);
    if (unit_is_text(cell->unit))
        cell->unit = UNIT_INTEGER;
}

void row_set_if_present(struct sheet_row *row, const char *column, double value)
{
    if (sheet_find_column(row->sheet, column) >= 0)
        row_set(row, column, value);
}

void row_set_as(struct sheet_row *row, const char *column, double value, enum figure_unit unit)
{
    fill_cell(row, column, value, NULL)->unit = unit;
}

static void take_text(struct sheet_row *row, const char *column, char *text)
{
    struct sheet_cell *cell = fill_cell(row, column, NAN, text);
    if (!unit_is_text(cell->unit))
        cell->unit = UNIT_TEXT;
}

void row_set_text(struct sheet_row *row, const char *column, const char *text)
{
    take_text(row, column, g_strdup(text));
}

void row_printf(struct sheet_row *row, const char *column, const char *format, ...)
{
    take_text(row, column, FORMAT_ARGUMENTS(format));
}

void row_set_unknown(struct sheet_row *row, const char *column, const char *reason)
{
    struct sheet_cell *cell = fill_cell(row, column, NAN, g_strdup(reason));
    if (unit_is_text(cell->unit))
        cell->unit = UNIT_NUMBER;
}

void row_set_basis(struct sheet_row *row, enum basis basis)
{
    row_set_text(row, "basis", basis_name(basis));
}

void row_set_title(struct sheet_row *row, size_t number, const char *format, ...)
{
    g_free(row->title);
    row->number = number;
    row->title = FORMAT_ARGUMENTS(format);
}

double row_number(const struct sheet_row *row, const char *column)
{
    return row->cells[column_index(row->sheet, column)].number;
}

const char *row_text(const struct sheet_row *row, const char *column)
{
    return cell_text(&row->cells[column_index(row->sheet, column)]);
}

struct ordering {
    size_t column;
    int direction;
};

/* A row and the rows below it in the tree, as a range of the unsorted rows. */
struct branch {
    struct sheet_row **rows;
    size_t count;
};

static int compare_branches(const void *left, const void *right, void *data)
{
    const struct ordering *ordering = data;
    const struct sheet_cell *a = &((const struct branch *)left)->rows[0]->cells[ordering->column];
    const struct sheet_cell *b = &((const struct branch *)right)->rows[0]->cells[ordering->column];
    if (!cell_is_known(a) || !cell_is_known(b))
        return cell_is_known(b) - cell_is_known(a);
    if (cell_text(a) && cell_text(b))
        return ordering->direction * g_strcmp0(a->text, b->text);
    if (cell_text(a) || cell_text(b))
        return cell_text(a) ? 1 : -1;
    return ordering->direction * compare_rising(a->number, b->number);
}

/* Pushes the top-level branches of a range onto `pending`, the one that sorts first on top. */
static void push_sorted(GArray *pending, struct sheet_row **rows, size_t count, struct ordering *ordering)
{
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(struct branch));
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && rows[end]->depth > rows[first]->depth;)
            end++;
        struct branch branch = {rows + first, end - first};
        g_array_append_val(branches, branch);
    }
    g_array_sort_with_data(branches, compare_branches, ordering);
    for (size_t i = branches->len; i-- > 0;)
        g_array_append_val(pending, g_array_index(branches, struct branch, i));
}

void sheet_sort(struct sheet *sheet, const char *column, bool largest_first)
{
    struct ordering ordering = {column_index(sheet, column), largest_first ? -1 : 1};
    size_t count = sheet->rows->len, placed = 0;
    g_autofree struct sheet_row **unsorted = g_new(struct sheet_row *, count);
    for (size_t i = 0; i < count; i++)
        unsorted[i] = sheet->rows->pdata[i];

    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct branch));
    push_sorted(pending, unsorted, count, &ordering);
    while (pending->len) {
        struct branch branch = g_array_index(pending, struct branch, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        sheet->rows->pdata[placed++] = branch.rows[0];
        if (branch.count > 1)
            push_sorted(pending, branch.rows + 1, branch.count - 1, &ordering);
    }
}
