/* Text from a profile, made safe and short enough for people to read. Free every result with g_free. */
#pragma once

#include "analysis/sheet/sheet.h"

/* Valid UTF-8 with no character that could steer a terminal or turn the direction of writing. Tabs become
 * spaces, and so do line ends unless `keeps_lines`. */
char *words_clean(const char *text, bool keeps_lines);

/* The terminal columns that clean text takes. */
size_t words_width(const char *text);

/* Clean text cut to `width` columns, with "..." in place of its end or, if `keeps_end`, of its start. */
char *words_cut(const char *text, size_t width, bool keeps_end);

/* A function's name, or a path of them, in at most `width` columns; see short_name. */
char *words_function(const char *name, size_t width);

/* The name that a cell shows, which it owns. It has no text unless words_names_code. */
struct code_name words_name_in(const struct sheet_cell *cell);

/* short_name_hints for one column of `rows`. */
GPtrArray *words_hints(const GPtrArray *rows, size_t column, size_t width, size_t steps);

/* Whether the cell holds a function's name, or text around one. */
bool words_names_code(const struct sheet_cell *cell);

/* A cell as people read it, in at most `width` columns if it is text; empty if it is unknown. The column
 * "file" gains the row's line. */
char *words_of_cell(const struct sheet_row *row, size_t column, size_t width);

/* Whether words_of_cell shows this column as part of another. */
bool words_joins_column(const struct sheet *sheet, size_t column);

/* The rows that people see, cut at `limit` unless the sheet shows all. Free with g_ptr_array_unref. */
GPtrArray *words_rows(const struct sheet *sheet, size_t limit, size_t *left_out);

/* The indices, as size_t, of the table's columns that have a value in one of `rows`, in the order in which
 * people see them. Free with g_array_unref. */
GArray *words_columns(const struct sheet *sheet, const GPtrArray *rows);

/* The basis that all of `rows` share, which then needs no column; else NULL. */
const char *words_common_basis(const struct sheet *sheet, const GPtrArray *rows);

/* The same if it is worth saying: empty cells speak for themselves. */
const char *words_stated_basis(const struct sheet *sheet, const GPtrArray *rows);

/* Whether the rows are lines of source, most of which have no figure and so get no dash. */
bool words_is_listing(const struct sheet *sheet);

/* The column that a row's depth indents, or -1. */
int words_tree_column(const struct sheet *sheet);

/* The sheet's notes, then a sentence for each reason why cells are unknown. Free with g_ptr_array_unref. */
GPtrArray *words_notes(const struct sheet *sheet);
