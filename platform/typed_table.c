#include "platform/typed_table.h"

#include "platform/platform.h"

#include <csv.h>
#include <string.h>

/* From an ASCII character to the form that East Asian keyboards type. */
#define FULL_WIDTH_OFFSET 0xfee0U

struct gathering {
    GPtrArray *rows;
    struct typed_row *row; /* the one being read */
    unsigned line, row_line;
    bool ended_row;
};

static void destroy_row(void *pointer)
{
    struct typed_row *row = pointer;
    g_ptr_array_unref(row->cells);
    g_free(row);
}

void typed_table_destroy(struct typed_table *table)
{
    if (table)
        g_ptr_array_unref(table->rows);
    g_free(table);
}

const char *typed_cell(const struct typed_row *row, int index)
{
    return index >= 0 && (guint)index < row->cells->len ? row->cells->pdata[index] : "";
}

char *typed_name(const char *text)
{
    GString *name = g_string_new("");
    for (; *text; text++)
        if (!strchr(" \t\n_-", *text))
            g_string_append_c(name, g_ascii_tolower(*text));
        else if (name->len && name->str[name->len - 1] != '_')
            g_string_append_c(name, '_');
    return g_string_free(name, false);
}

/* NULL if it is not text. */
static char *decode(const char *bytes, size_t length)
{
    const char *encoding = g_utf8_validate(bytes, (gssize)length, NULL) ? "UTF-8" : "WINDOWS-1252";
    if (length >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || (bytes[0] && !bytes[1])))
        encoding = "UTF-16LE";
    else if (length >= 2 && (memcmp(bytes, "\xfe\xff", 2) == 0 || (!bytes[0] && bytes[1])))
        encoding = "UTF-16BE";
    gsize written = 0;
    char *text = g_convert(bytes, (gssize)length, "UTF-8", encoding, NULL, &written, NULL);
    if (text && !g_utf8_validate(text, (gssize)written, NULL))
        g_clear_pointer(&text, g_free);
    return text;
}

/* Every line ends in \n, every other kind of blank is a space, full-width characters are ASCII, and
 * invisible ones are gone. */
static GString *normalise(const char *text)
{
    GString *plain = g_string_new("");
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        GUnicodeType type = g_unichar_type(character);
        if (character == '\r' && text[1] != '\n')
            g_string_append_c(plain, '\n');
        else if (type == G_UNICODE_SPACE_SEPARATOR)
            g_string_append_c(plain, ' ');
        else if (character >= FULL_WIDTH_OFFSET + '!' && character <= FULL_WIDTH_OFFSET + '~')
            g_string_append_c(plain, (char)(character - FULL_WIDTH_OFFSET));
        else if (character == '\n' || character == '\t' ||
                 (type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT))
            g_string_append_unichar(plain, character);
    }
    return g_string_append_c(plain, '\n');
}

static void take_cell(void *bytes, size_t length, void *data)
{
    struct gathering *gathering = data;
    if (!gathering->row) {
        gathering->row = g_new(struct typed_row, 1);
        *gathering->row = (struct typed_row){gathering->row_line, g_ptr_array_new_with_free_func(g_free)};
    }
    char *cell = g_strndup(length ? bytes : "", length);
    g_ptr_array_add(gathering->row->cells, g_strstrip(g_strdelimit(cell, "\n\t", ' ')));
}

static void take_row(int terminator, void *data)
{
    (void)terminator;
    struct gathering *gathering = data;
    struct typed_row *row = g_steal_pointer(&gathering->row);
    gathering->ended_row = true;
    if (!row)
        return;
    guint first = 0;
    while (first < row->cells->len && !*typed_cell(row, (int)first))
        first++;
    if (first < row->cells->len && *typed_cell(row, (int)first) != '#')
        g_ptr_array_add(gathering->rows, row);
    else
        destroy_row(row);
}

static int is_blank(unsigned char character)
{
    return character == ' ';
}

/* `open_line` receives the start of a row whose quote is never closed, or 0. */
static GPtrArray *split(const GString *text, char delimiter, unsigned *open_line)
{
    struct gathering gathering = {.rows = g_ptr_array_new_with_free_func(destroy_row), .ended_row = true};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);
    csv_set_space_func(&parser, is_blank);
    csv_set_blk_size(&parser, text->len);
    for (const char *line = text->str; *line;) {
        size_t length = strcspn(line, "\n") + 1;
        gathering.line++;
        if (gathering.ended_row)
            gathering.row_line = gathering.line;
        gathering.ended_row = false;
        csv_parse(&parser, line, length, take_cell, take_row, &gathering);
        line += length;
    }
    *open_line = gathering.ended_row ? 0 : gathering.row_line;
    if (gathering.row)
        destroy_row(gathering.row);
    csv_free(&parser);
    return gathering.rows;
}

static struct typed_table *find_table(const GString *text, header_test is_header, unsigned *open_line)
{
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        g_autoptr(GPtrArray) rows = split(text, *delimiter, open_line);
        for (guint i = 0; i < rows->len; i++) {
            if (!is_header(rows->pdata[i]))
                continue;
            g_ptr_array_remove_range(rows, 0, i);
            struct typed_table *table = g_new(struct typed_table, 1);
            *table = (struct typed_table){*delimiter, g_steal_pointer(&rows)};
            return table;
        }
    }
    return NULL;
}

struct typed_table *typed_table_parse(const char *path, const char *bytes, size_t length,
                                      header_test is_header, const char *wanted, GError **error)
{
    g_autofree char *text = decode(bytes, length);
    if (!text) {
        g_set_error(error, PLATFORM_ERROR, 0,
                    "%s: this is not a text file; from a spreadsheet, save it as CSV", path);
        return NULL;
    }
    g_autoptr(GString) plain = normalise(text);
    unsigned open_line;
    struct typed_table *table = find_table(plain, is_header, &open_line);
    if (open_line)
        g_set_error(error, PLATFORM_ERROR, 0, "%s: line %u: a quotation mark is never closed", path,
                    open_line);
    else if (!table)
        g_set_error(error, PLATFORM_ERROR, 0, "%s: %s; it needs a header row with %s", path,
                    length ? "no header was found" : "the file is empty", wanted);
    else
        return table;
    typed_table_destroy(table);
    return NULL;
}

/* The number at the start of `text` if its decimal mark is `mark`; NULL if it cannot be one. */
static char *spell_plainly(const char *text, char mark, const char **rest)
{
    g_autoptr(GString) plain = g_string_new("");
    size_t digits = strspn(text, "0123456789");
    bool may_group = digits >= 1 && digits <= 3 && *text != '0';
    g_string_append_len(plain, text, (gssize)digits);
    text += digits;
    while (may_group) {
        size_t separator =
            g_str_has_prefix(text, "’") ? strlen("’") : *text && *text != mark && strchr(".,' ", *text);
        if (!separator || strspn(text + separator, "0123456789") != 3)
            break;
        g_string_append_len(plain, text + separator, 3);
        text += separator + 3;
    }
    if (*text == mark) {
        size_t decimals = strspn(++text, "0123456789");
        g_string_append_len(g_string_append_c(plain, '.'), text, (gssize)decimals);
        text += decimals;
        digits += decimals;
    }
    if (g_ascii_tolower(*text) == 'e') {
        size_t head = 1 + (text[1] == '+' || text[1] == '-'), exponent = strspn(text + head, "0123456789");
        g_string_append_len(plain, text, exponent ? (gssize)(head + exponent) : 0);
        text += exponent ? head + exponent : 0;
    }
    *rest = text + strspn(text, " ");
    bool runs_on = **rest && strchr("0123456789.,'", **rest);
    return digits && !runs_on ? g_strdup(plain->str) : NULL;
}

char typed_decimal_mark(const char *text)
{
    const char *rest;
    g_autofree char *point = spell_plainly(text, '.', &rest);
    g_autofree char *comma = spell_plainly(text, ',', &rest);
    return point && !comma ? '.' : comma && !point ? ',' : 0;
}

enum number_reading typed_number(const char *text, char decimal_mark, double *value, const char **rest)
{
    text += *text == '+';
    char own_mark = typed_decimal_mark(text);
    char mark = own_mark ? own_mark : decimal_mark;
    g_autofree char *plain = spell_plainly(text, mark ? mark : '.', rest);
    if (!plain)
        return NUMBER_INVALID;
    *value = g_ascii_strtod(plain, NULL);
    const char *other_rest;
    g_autofree char *other = mark ? NULL : spell_plainly(text, ',', &other_rest);
    return other && g_ascii_strtod(other, NULL) != *value ? NUMBER_AMBIGUOUS : NUMBER_READ;
}
