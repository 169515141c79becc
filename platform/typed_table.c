#include "platform/typed_table.h"

#include <csv.h>
#include <math.h>
#include <string.h>

struct row_splitter {
    GArray *rows;
    struct typed_row row; /* the one being read */
    unsigned line;
    char first_letter; /* of that row */
};

/* Compiling a pattern for each cell would take most of the time. */
static const GRegex *regex_of(const char *pattern)
{
    static GHashTable *compiled;
    compiled = compiled ?: g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(compiled, pattern))
        g_hash_table_insert(compiled, g_strdup(pattern), g_regex_new(pattern, 0, 0, NULL));
    return g_hash_table_lookup(compiled, pattern);
}

char *typed_replace(const char *text, const char *pattern, const char *replacement)
{
    return g_regex_replace(regex_of(pattern), text, -1, 0, replacement, 0, NULL);
}

char *typed_key(const char *text)
{
    g_autofree char *lower = g_ascii_strdown(text, -1);
    return typed_replace(lower, "[-_\\s" TYPED_BAD_BYTE "]", "");
}

bool typed_key_is(const char *text, const char *pattern)
{
    g_autofree char *key = typed_key(text);
    return g_regex_match(regex_of(pattern), key, 0, NULL);
}

static void take_cell(void *bytes, size_t length, void *data)
{
    struct row_splitter *splitter = data;
    char *cell = g_strndup(length ? bytes : "", length);
    for (char *end = cell; (end = strchr(end, '\n')); *end = ' ')
        splitter->line++;
    g_ptr_array_add(splitter->row.cells, g_strstrip(cell));
    splitter->first_letter = splitter->first_letter ?: *cell;
}

static void take_row(G_GNUC_UNUSED int terminator, void *data)
{
    struct row_splitter *splitter = data;
    if (splitter->first_letter && splitter->first_letter != '#') {
        g_array_append_val(splitter->rows, splitter->row);
        splitter->row.cells = g_ptr_array_new_with_free_func(g_free);
    }
    g_ptr_array_set_size(splitter->row.cells, 0);
    splitter->row.line = ++splitter->line;
    splitter->first_letter = 0;
}

static void clear_row(void *row)
{
    g_ptr_array_unref(((struct typed_row *)row)->cells);
}

/* Each line ends in \n, and byte order marks are gone. NFKC makes blanks and digits plain, but must not turn
 * a raised 3 after 10 into 103. */
static char *plain_text(const char *bytes, size_t length)
{
    g_autofree char *valid = g_utf8_make_valid(bytes, (gssize)length);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        if (g_unichar_type(letter) == G_UNICODE_OTHER_NUMBER)
            g_string_append_c(text, '^');
        if (g_unichar_type(letter) != G_UNICODE_FORMAT && (letter != '\r' || next[1] != '\n'))
            g_string_append_unichar(text, letter == '\r' ? '\n' : letter);
    }
    return g_utf8_normalize(g_string_append_c(text, '\n')->str, -1, G_NORMALIZE_NFKC);
}

GArray *typed_rows(const char *bytes, size_t length, char delimiter, unsigned *open_line)
{
    g_autofree char *text = plain_text(bytes, length);
    struct row_splitter splitter = {.row = {1, g_ptr_array_new_with_free_func(g_free)}, .line = 1};
    splitter.rows = g_array_new(FALSE, FALSE, sizeof(struct typed_row));
    g_array_set_clear_func(splitter.rows, clear_row);
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);
    csv_set_blk_size(&parser, strlen(text));
    csv_parse(&parser, text, strlen(text), take_cell, take_row, &splitter);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    *open_line = csv_fini(&parser, NULL, NULL, NULL) != 0 ? splitter.row.line : 0;
    csv_free(&parser);
    clear_row(&splitter.row);
    return splitter.rows;
}

double typed_number(const char *text, char mark, const char **rest)
{
    g_autofree char *separator = g_strdup_printf("[%c' ’]", mark == '.' ? ',' : '.');
    g_autofree char *pattern =
        g_strdup_printf("^((?>\\+?(?=[.,]?[0-9])(?:[1-9][0-9]{0,2}(?:%s[0-9]{3})+|[0-9]*)"
                        "(?:[%c][0-9]*)?(?:[eE][+-]?[0-9]+)? *))(?![0-9.,'])",
                        separator, mark);
    g_auto(GStrv) parts = g_regex_split(regex_of(pattern), text, 0);
    if (g_strv_length(parts) < 2)
        return NAN;
    *rest = text + strlen(parts[1]);
    g_autofree char *plain = typed_replace(parts[1], separator, "");
    return g_ascii_strtod(g_strdelimit(plain, ",", '.'), NULL);
}
