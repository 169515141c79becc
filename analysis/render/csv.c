#include "analysis/render/render.h"
#include "analysis/sheet/words.h"

#include <string.h>

/* From here nine digits reach the units' place, and a fraction says nothing. */
#define WHOLE_FROM 1e9
#define WHOLE_UP_TO 1e19

/* Spreadsheets compute a cell that starts with one of these, some of them after trimming blanks. */
static bool looks_like_formula(const char *text)
{
    return (*text && strchr("+-@", *text)) || text[strspn(text, " \n")] == '=';
}

static void append_text(GString *out, const char *raw)
{
    g_autofree char *text = words_clean(raw, true);
    /* Either separator is quoted in both dialects, since spreadsheets offer to split at both. */
    bool is_quoted = strpbrk(text, ",;\"\n") || *text == ' ' || g_str_has_suffix(text, " ");
    g_string_append(out, is_quoted ? "\"" : "");
    g_string_append(out, looks_like_formula(text) ? "'" : "");
    for (const char *at = text; *at; at++) {
        if (*at == '"')
            g_string_append_c(out, '"');
        g_string_append_c(out, *at);
    }
    g_string_append(out, is_quoted ? "\"" : "");
}

static void append_number(GString *out, double value, enum csv_dialect dialect)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    bool is_whole = fabs(value) >= WHOLE_FROM && fabs(value) < WHOLE_UP_TO;
    g_ascii_formatd(text, sizeof text, is_whole ? "%.0f" : "%.9g", value + 0.0);
    g_string_append(out, dialect == CSV_DIALECT_SEMICOLON ? g_strdelimit(text, ".", ',') : text);
}

void render_csv(GString *out, const struct sheet *sheet, enum csv_dialect dialect)
{
    const char *separator = dialect == CSV_DIALECT_SEMICOLON ? ";" : ",";
    for (size_t column = 0; column < sheet->columns->len; column++) {
        g_string_append(out, column ? separator : "");
        append_text(out, sheet_column_at(sheet, column)->name);
    }
    g_string_append(out, "\r\n");
    FOR_EACH_IN (sheet->rows, const struct sheet_row, row) {
        for (size_t column = 0; column < sheet->columns->len; column++) {
            const struct sheet_cell *cell = &row->cells[column];
            g_string_append(out, column ? separator : "");
            if (cell_text(cell))
                append_text(out, cell->text);
            else if (cell_is_known(cell))
                append_number(out, cell->number, dialect);
        }
        g_string_append(out, "\r\n");
    }
}
