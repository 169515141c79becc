#include "analysis/render/json.h"

#include "analysis/render/render.h"
#include "analysis/sheet/words.h"

/* A double holds every whole number up to here. */
#define EXACT_UP_TO 9007199254740992.0
#define DIGITS 12

static json_t *text_value(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

static json_t *cell_value(const struct sheet_cell *cell)
{
    if (!cell_is_known(cell))
        return json_null();
    if (cell_text(cell))
        return text_value(cell->text);
    if (cell->number == rint(cell->number) && fabs(cell->number) <= EXACT_UP_TO)
        return json_integer((json_int_t)cell->number);
    return json_real(cell->number);
}

static json_t *column_list(const struct sheet *sheet)
{
    json_t *columns = json_array();
    FOR_EACH_ELEMENT (sheet->columns, const struct sheet_column, column)
        json_array_append_new(columns, json_pack("{s:o, s:s, s:o}", "name", text_value(column->name), "unit",
                                                 unit_name(column->unit), "help", text_value(column->help)));
    return columns;
}

static json_t *note_list(const struct sheet *sheet)
{
    json_t *list = json_array();
    g_autoptr(GPtrArray) notes = words_notes(sheet);
    FOR_EACH_IN (sheet->leads, const char, lead)
        json_array_append_new(list, text_value(lead));
    FOR_EACH_IN (notes, const char, note)
        json_array_append_new(list, text_value(note));
    return list;
}

static json_t *row_list(const struct sheet *sheet)
{
    json_t *rows = json_array();
    FOR_EACH_IN (sheet->rows, const struct sheet_row, row) {
        json_t *cells = json_object();
        for (size_t column = 0; column < sheet->columns->len; column++)
            json_object_set_new(cells, sheet_column_at(sheet, column)->name, cell_value(&row->cells[column]));
        json_array_append_new(rows, cells);
    }
    return rows;
}

/* Escaping all but ASCII keeps the upper control characters from a terminal. Jansson lets DEL through. */
void json_append(GString *out, const json_t *value, size_t flags)
{
    char *text = json_dumps(value, flags | JSON_ENSURE_ASCII);
    for (const char *at = text; at && *at; at++) {
        if (*at == '\x7f')
            g_string_append(out, "\\u007F");
        else
            g_string_append_c(out, *at);
    }
    g_string_append(out, text ? "\n" : "");
    free(text);
}

void render_json(GString *out, const struct sheet *sheet)
{
    json_t *root = json_pack("{s:o, s:o, s:o, s:o, s:o}", "view", text_value(sheet->name), "unavailable",
                             text_value(sheet->unavailable), "notes", note_list(sheet), "columns",
                             column_list(sheet), "rows", row_list(sheet));
    json_append(out, root, JSON_INDENT(1) | JSON_PRESERVE_ORDER | JSON_REAL_PRECISION(DIGITS));
    json_decref(root);
}
