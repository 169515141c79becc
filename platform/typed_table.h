/* A small CSV table as people type it and spreadsheets save it: in UTF-8, UTF-16 or Windows-1252, with
 * commas, semicolons, tabs or bars, with any line ends, and with other rows above the header. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct typed_row {
    unsigned line;    /* where it starts, from 1 */
    GPtrArray *cells; /* UTF-8, trimmed */
};

struct typed_table {
    char delimiter;
    GPtrArray *rows; /* the header, then the rows below it; none of them is blank or a # comment */
};

typedef bool (*header_test)(const struct typed_row *row);

/* NULL, with a message that starts with `path`, if it is not text or no row is a header; `wanted` describes
 * one. */
struct typed_table *typed_table_parse(const char *path, const char *bytes, size_t length,
                                      header_test is_header, const char *wanted, GError **error);
void typed_table_destroy(struct typed_table *table);

/* "" for a cell that the row lacks, as for a negative index. */
const char *typed_cell(const struct typed_row *row, int index);

/* In lower case, with one underscore for each run of blanks, hyphens and underscores. Free it with g_free. */
char *typed_name(const char *text);

enum number_reading {
    NUMBER_READ,
    NUMBER_INVALID,
    NUMBER_AMBIGUOUS /* as 1,234 where the decimal mark is not known */
};

/* The decimal mark that the number at the start of `text` proves; 0 if it proves none. */
char typed_decimal_mark(const char *text);

/* Reads the number at the start of `text`, which may have an exponent and groups of thousands. `decimal_mark`
 * is the file's, or 0. `rest` receives what follows it. */
enum number_reading typed_number(const char *text, char decimal_mark, double *value, const char **rest);
