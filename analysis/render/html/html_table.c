#include "analysis/render/html/html.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define NAME_LETTERS 56
#define OBJECT_LETTERS 64
#define TEXT_LETTERS 200
#define TIP_LETTERS 400
#define DEEPEST_INDENT 24
/* So few columns would drift apart across the whole page. */
#define FEW_COLUMNS 4

void html_term(GString *out, const char *word, const char *help)
{
    g_autofree char *clean = words_clean(word, false);
    g_autofree char *tip = words_clean(help, false);
    if (*tip)
        markup(out, "<span class='term' tabindex='0' data-help='%s'>%s</span>", tip, clean);
    else
        markup(out, "%s", clean);
}

/* The cell of a column that the sheet may lack; NULL if it does, or if the cell is unknown. */
static const struct sheet_cell *known_cell(const struct sheet_row *row, const char *name)
{
    int column = sheet_find_column(row->sheet, name);
    return column >= 0 && cell_is_known(&row->cells[column]) ? &row->cells[column] : NULL;
}

/* Stands for a row's file in addresses and attributes. False if the row has no file and line. */
static bool source_key(const struct sheet_row *row, unsigned *file, double *line)
{
    const struct sheet_cell *path = known_cell(row, "file"), *number = known_cell(row, "line");
    if (!path || !cell_text(path) || !number || cell_text(number))
        return false;
    *file = g_str_hash(path->text);
    *line = number->number;
    return true;
}

void html_row_keys(GString *out, const struct sheet_row *row)
{
    static const char *const keys[] = {"loop", "issue"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        int column = sheet_find_column(row->sheet, keys[i]);
        g_autofree char *value = column >= 0 ? words_of_cell(row, column, NAME_LETTERS) : NULL;
        if (value && *value)
            markup(out, " data-%s='%s'", keys[i], value);
    }
    unsigned file;
    double line;
    if (source_key(row, &file, &line))
        markup(out, " data-file='%x' data-line='%.0f'", file, line);
}

static const char *basis_help(const char *name)
{
    static const char *const helps[] = {
        [BASIS_EXACT] = "Counted or timed in full.",
        [BASIS_SAMPLED] = "Scaled up from samples.",
        [BASIS_MODELLED] = "Computed by a model from what was measured.",
        [BASIS_WEAK] = "Too little evidence: take it as a hint, and profile a longer run.",
        [BASIS_UNAVAILABLE] = "Not measured."};
    for (size_t basis = 0; basis < G_N_ELEMENTS(helps); basis++)
        if (strcmp(name, basis_name((enum basis)basis)) == 0)
            return helps[basis];
    return "";
}

void html_basis(GString *out, const char *basis)
{
    markup(out, "<span class='basis' data-basis='%s' data-help='%s'>%s</span>", basis, basis_help(basis),
           basis);
}

/* NULL if the cell leads nowhere. The script removes the links whose target is not on the page. */
static char *cell_address(const struct sheet_row *row, const char *column, const char *words)
{
    unsigned file;
    double line;
    g_autofree char *escaped = g_uri_escape_string(words, NULL, FALSE);
    if (strcmp(column, "loop") == 0 || strcmp(column, "parent") == 0)
        return g_strconcat("#loop/", escaped, NULL);
    if (strcmp(column, "issue") == 0)
        return g_strconcat("#issues/", escaped, NULL);
    if (strcmp(column, "file") == 0 && source_key(row, &file, &line))
        return g_strdup_printf("#source/%x/%.0f", file, line);
    return NULL;
}

static void write_issue_links(GString *out, const char *numbers)
{
    g_auto(GStrv) list = g_strsplit(numbers, " ", -1);
    for (char **number = list; *number; number++)
        markup(out, "<a class='number' href='#issues/%s'>%s</a>", *number, *number);
}

static size_t name_letters(enum figure_unit unit)
{
    return unit == UNIT_FUNCTION ? NAME_LETTERS : OBJECT_LETTERS;
}

static void write_cell(GString *out, const struct sheet_row *row, size_t column, const char *hint)
{
    const struct sheet_cell *cell = &row->cells[column];
    struct code_name name = words_name_in(cell);
    g_autofree char *words = name.text ? short_name(&name, name_letters(cell->unit), 0, hint)
                                       : words_of_cell(row, column, TEXT_LETTERS);
    g_autofree char *whole = words_clean(cell->text, false);
    g_autofree char *tip = words_cut(whole, TIP_LETTERS, false);
    g_autofree char *address =
        *words ? cell_address(row, sheet_column_at(row->sheet, column)->name, words) : NULL;
    if (!cell_is_known(cell) && !unit_is_text(cell->unit))
        markup(out, "<span class='unknown' data-help='%s'>&ndash;</span>", *tip ? tip : "Not measured.");
    else if (cell->unit == UNIT_BASIS && *words)
        html_basis(out, words);
    else if (*words && strcmp(sheet_column_at(row->sheet, column)->name, "issue_numbers") == 0)
        write_issue_links(out, words);
    else if (address)
        markup(out, "<a href='%s' data-help='%s'>%s</a>", address, cell->unit == UNIT_FILE ? tip : "", words);
    else if (cell_text(cell) && strcmp(words, whole) != 0)
        markup(out, "<span data-help='%s'>%s</span>", tip, words);
    else
        markup(out, "%s", words);
}

void html_cell(GString *out, const struct sheet_row *row, size_t column)
{
    write_cell(out, row, column, NULL);
}

struct table_layout {
    const struct sheet *sheet;
    const GArray *columns;
    bool is_listing; /* of source code */
    int tree_column;
    int bar_column;     /* -1 if there is none */
    double longest_bar; /* the value that fills it */
    GPtrArray *hints;   /* for each of `columns`, those of its rows */
};

static const char *column_class(enum figure_unit unit)
{
    return unit == UNIT_SOURCE     ? "code"
           : unit == UNIT_FUNCTION ? "name"
           : unit == UNIT_TEXT     ? "text"
           : unit_is_text(unit)    ? "word"
                                   : "n";
}

static void write_head(GString *out, const struct table_layout *table)
{
    g_string_append(out, "<thead><tr>");
    FOR_EACH_ELEMENT (table->columns, const size_t, index) {
        const struct sheet_column *column = sheet_column_at(table->sheet, *index);
        markup(out, "<th scope='col' class='%s%s' data-column='%s'>", column_class(column->unit),
               (int)*index == table->bar_column ? " bar" : "", column->name);
        html_term(out, column->heading, column->help);
        g_string_append(out, "</th>");
    }
    g_string_append(out, "</tr></thead>\n");
}

static void open_cell(GString *out, const struct table_layout *table, const struct sheet_row *row,
                      size_t column)
{
    const struct sheet_cell *cell = &row->cells[column];
    bool has_bar = (int)column == table->bar_column;
    g_string_append_printf(out, "<td class='%s%s'", column_class(cell->unit), has_bar ? " bar" : "");
    if (!isnan(cell->number))
        g_string_append_printf(out, " data-v='%.6g'", cell->number);
    if (has_bar && cell->number > 0)
        g_string_append_printf(out, " style='--bar:%.2f'", cell->number / table->longest_bar);
    else if ((int)column == table->tree_column && row->depth > 0)
        g_string_append_printf(out, " style='--depth:%d'", MIN(row->depth, DEEPEST_INDENT));
    g_string_append_c(out, '>');
}

static void write_row(GString *out, const struct table_layout *table, const GPtrArray *rows, size_t index)
{
    const struct sheet_row *row = rows->pdata[index];
    g_string_append(out, "<tr");
    html_row_keys(out, row);
    if (row->depth > 0)
        g_string_append_printf(out, " data-depth='%d'", row->depth);
    g_string_append_c(out, '>');
    for (size_t i = 0; i < table->columns->len; i++) {
        size_t column = g_array_index(table->columns, size_t, i);
        const struct sheet_cell *cell = &row->cells[column];
        open_cell(out, table, row, column);
        if (i == 0 && row->help && cell_text(cell))
            html_term(out, cell->text, row->help);
        else if (!table->is_listing || (cell_is_known(cell) && cell->number != 0))
            write_cell(out, row, column, ((GPtrArray *)table->hints->pdata[i])->pdata[index]);
        g_string_append(out, "</td>");
    }
    g_string_append(out, "</tr>\n");
}

/* How likely the rows are to be ranked by this column; 0 if they are not. */
static int ranking_weight(const struct sheet_column *column)
{
    static const char *const names[] = {"bytes", "energy_j", "fetches", "share", NULL};
    for (int i = 0; names[i]; i++)
        if (strcmp(column->name, names[i]) == 0)
            return i + 2;
    /* A point in time is no amount. */
    if (column->unit == UNIT_SECONDS && strcmp(column->name, "start_s") != 0 &&
        strcmp(column->name, "end_s") != 0)
        return G_N_ELEMENTS(names) + 1;
    return column->unit == UNIT_RATIO && strcmp(column->name, "value") == 0;
}

static void choose_bar(struct table_layout *table, const GPtrArray *rows)
{
    int best = 0;
    FOR_EACH_ELEMENT (table->columns, const size_t, index) {
        const struct sheet_column *column = sheet_column_at(table->sheet, *index);
        if (ranking_weight(column) > best) {
            best = ranking_weight(column);
            table->bar_column = (int)*index;
            table->longest_bar = column->unit == UNIT_RATIO;
        }
    }
    for (size_t i = 0; best && i < rows->len; i++) {
        const struct sheet_row *row = rows->pdata[i];
        table->longest_bar = fmax(table->longest_bar, row->cells[table->bar_column].number);
    }
}

static void keep_main_columns(GArray *columns, const struct sheet *sheet, const GPtrArray *rows)
{
    for (size_t i = columns->len; i-- > 0;) {
        const struct sheet_column *column = sheet_column_at(sheet, g_array_index(columns, size_t, i));
        if (column->show == SHOW_IF_ROOM || (column->unit == UNIT_BASIS && words_common_basis(sheet, rows)))
            g_array_remove_index(columns, i);
    }
}

void html_table(GString *out, const struct sheet *sheet, const GPtrArray *rows, bool is_brief)
{
    g_autoptr(GArray) columns = words_columns(sheet, rows);
    if (is_brief)
        keep_main_columns(columns, sheet, rows);
    g_autoptr(GPtrArray) hints = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    FOR_EACH_ELEMENT (columns, const size_t, index)
        g_ptr_array_add(hints,
                        words_hints(rows, *index, name_letters(sheet_column_at(sheet, *index)->unit), 0));
    struct table_layout table = {sheet,
                                 columns,
                                 words_is_listing(sheet),
                                 .hints = hints,
                                 .tree_column = words_tree_column(sheet),
                                 .bar_column = -1};
    choose_bar(&table, rows);

    g_string_append_printf(out, "<div class='scroll%s'><table class='%s'>",
                           columns->len <= FEW_COLUMNS && !table.is_listing ? " few" : "",
                           table.is_listing ? "listing" : "sortable");
    write_head(out, &table);
    g_string_append(out, "<tbody>\n");
    for (size_t i = 0; i < rows->len; i++)
        write_row(out, &table, rows, i);
    g_string_append(out, "</tbody></table></div>\n");
}
