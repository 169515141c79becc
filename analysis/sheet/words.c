#include "analysis/sheet/words.h"

#include <string.h>

#define ELLIPSIS "..."
#define TAB_COLUMNS 4

char *words_clean(const char *text, bool keeps_lines)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *clean = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        GUnicodeType type = g_unichar_type(letter);
        if (letter == '\n')
            g_string_append_c(clean, keeps_lines ? '\n' : ' ');
        else if (letter == '\t')
            g_string_append_printf(clean, "%*s", TAB_COLUMNS, "");
        else if (letter == '\r')
            continue;
        else if (type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT || type == G_UNICODE_LINE_SEPARATOR ||
                 type == G_UNICODE_PARAGRAPH_SEPARATOR || type == G_UNICODE_UNASSIGNED)
            g_string_append_c(clean, '?');
        else
            g_string_append_unichar(clean, letter);
    }
    return g_string_free(clean, FALSE);
}

static size_t letter_width(const char *at)
{
    gunichar letter = g_utf8_get_char(at);
    return letter < 0x80 ? 1 : g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
}

size_t words_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += letter_width(text);
    return width;
}

char *words_cut(const char *text, size_t width, bool keeps_end)
{
    size_t whole = words_width(text);
    if (whole <= width)
        return g_strdup(text);
    if (width <= strlen(ELLIPSIS))
        return g_strndup(ELLIPSIS, width);
    size_t kept = width - strlen(ELLIPSIS), passed = 0;
    const char *at = text;
    while (*at && (keeps_end ? whole - passed > kept : passed + letter_width(at) <= kept)) {
        passed += letter_width(at);
        at = g_utf8_next_char(at);
    }
    return keeps_end ? g_strconcat(ELLIPSIS, at, NULL)
                     : g_strdup_printf("%.*s" ELLIPSIS, (int)(at - text), text);
}

char *words_function(const char *name, size_t width)
{
    return short_name(&(struct code_name){.text = (char *)name}, width, 0, NULL);
}

struct code_name words_name_in(const struct sheet_cell *cell)
{
    return cell->name.text ? cell->name
                           : (struct code_name){.text = words_names_code(cell) ? cell->text : NULL};
}

GPtrArray *words_hints(const GPtrArray *rows, size_t column, size_t width, size_t steps)
{
    g_autofree struct code_name *names = g_new(struct code_name, rows->len);
    for (size_t i = 0; i < rows->len; i++)
        names[i] = words_name_in(&((const struct sheet_row *)rows->pdata[i])->cells[column]);
    return short_name_hints(names, rows->len, width, steps);
}

bool words_names_code(const struct sheet_cell *cell)
{
    return cell_is_known(cell) &&
           (cell->unit == UNIT_FUNCTION || (cell->unit == UNIT_TEXT && strstr(cell->text, "::")));
}

/* Whether people see a column "file" that holds paths. */
static bool shows_file(const struct sheet *sheet)
{
    int file = sheet_find_column(sheet, "file");
    return file >= 0 && sheet_column_at(sheet, file)->unit == UNIT_FILE &&
           sheet_column_at(sheet, file)->show != SHOW_NEVER;
}

bool words_joins_column(const struct sheet *sheet, size_t column)
{
    return (int)column == sheet_find_column(sheet, "line") && shows_file(sheet);
}

static char *file_words(const struct sheet_row *row, size_t column, const char *path, size_t width)
{
    const char *slash = strrchr(path, '/'), *name = slash && slash[1] ? slash + 1 : path;
    bool has_line = (int)column == sheet_find_column(row->sheet, "file") && shows_file(row->sheet);
    int line = has_line ? sheet_find_column(row->sheet, "line") : -1;
    g_autofree char *place = line >= 0 && row->cells[line].number > 0
                                 ? g_strdup_printf("%s:%.0f", name, row->cells[line].number)
                                 : g_strdup(name);
    return words_cut(place, width, true);
}

char *words_of_cell(const struct sheet_row *row, size_t column, size_t width)
{
    const struct sheet_cell *cell = &row->cells[column];
    if (!cell_is_known(cell))
        return g_strdup("");
    if (!unit_is_text(cell->unit))
        return g_strdup(READABLE(cell->number, cell->unit));
    struct code_name name = words_name_in(cell);
    if (name.text)
        return short_name(&name, width, 0, NULL);
    g_autofree char *text = words_clean(cell->text, false);
    return cell->unit == UNIT_FILE ? file_words(row, column, text, width) : words_cut(text, width, false);
}

GPtrArray *words_rows(const struct sheet *sheet, size_t limit, size_t *left_out)
{
    GPtrArray *rows = g_ptr_array_new();
    *left_out = 0;
    FOR_EACH_IN (sheet->rows, struct sheet_row, row) {
        if (row->is_minor)
            continue;
        if (sheet->shows_all_rows || rows->len < limit)
            g_ptr_array_add(rows, row);
        else
            ++*left_out;
    }
    return rows;
}

static bool has_value(const GPtrArray *rows, size_t column)
{
    FOR_EACH_IN (rows, const struct sheet_row, row)
        if (cell_is_known(&row->cells[column]))
            return true;
    return false;
}

GArray *words_columns(const struct sheet *sheet, const GPtrArray *rows)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const struct sheet_column *column = sheet_column_at(sheet, i);
        if (column->show < SHOW_NEVER && !words_joins_column(sheet, i) && has_value(rows, i))
            g_array_insert_val(columns, g_strcmp0(column->name, sheet->first_column) ? columns->len : 0, i);
    }
    return columns;
}

const char *words_common_basis(const struct sheet *sheet, const GPtrArray *rows)
{
    int column = sheet_find_column(sheet, "basis");
    const char *common = NULL;
    for (size_t i = 0; column >= 0 && i < rows->len; i++) {
        const char *basis = row_text(rows->pdata[i], "basis");
        if (!basis || (common && strcmp(common, basis) != 0))
            return NULL;
        common = basis;
    }
    return common;
}

const char *words_stated_basis(const struct sheet *sheet, const GPtrArray *rows)
{
    const char *basis = sheet_has_prose(sheet) ? NULL : words_common_basis(sheet, rows);
    return g_strcmp0(basis, basis_name(BASIS_UNAVAILABLE)) == 0 ? NULL : basis;
}

bool words_is_listing(const struct sheet *sheet)
{
    FOR_EACH_ELEMENT (sheet->columns, const struct sheet_column, column)
        if (column->unit == UNIT_SOURCE)
            return true;
    return false;
}

int words_tree_column(const struct sheet *sheet)
{
    int first_text = -1;
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const struct sheet_column *column = sheet_column_at(sheet, i);
        if (column->show >= SHOW_NEVER)
            continue;
        if (column->unit == UNIT_FUNCTION)
            return (int)i;
        if (first_text < 0 && unit_is_text(column->unit) && column->unit != UNIT_BASIS)
            first_text = (int)i;
    }
    return first_text;
}

static void add_reason(GPtrArray *notes, const char *reason)
{
    char *note = g_strdup_printf("%c%s%s", g_ascii_toupper(*reason), reason + 1,
                                 g_str_has_suffix(reason, ".") ? "" : ".");
    g_strdelimit(note, "\n", ' ');
    if (g_ptr_array_find_with_equal_func(notes, note, g_str_equal, NULL))
        g_free(note);
    else
        g_ptr_array_add(notes, note);
}

GPtrArray *words_notes(const struct sheet *sheet)
{
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_IN (sheet->notes, const char, note)
        g_ptr_array_add(notes, g_strdup(note));
    FOR_EACH_IN (sheet->rows, const struct sheet_row, row) {
        for (size_t column = 0; column < sheet->columns->len && !row->is_minor; column++) {
            const struct sheet_cell *cell = &row->cells[column];
            if (cell->text && *cell->text && !unit_is_text(cell->unit) &&
                sheet_column_at(sheet, column)->show != SHOW_NEVER)
                add_reason(notes, cell->text);
        }
    }
    return notes;
}
