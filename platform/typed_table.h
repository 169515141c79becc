/* A small CSV table in UTF-8, as people type it and spreadsheets save it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Stands for each byte that is not UTF-8, which does no harm in a remark. */
#define TYPED_BAD_BYTE "\xef\xbf\xbd"

struct typed_row {
    unsigned line;    /* where it starts, from 1 */
    GPtrArray *cells; /* trimmed */
};

/* All rows but blank ones and # comments. `open_line` gets that of a quote that is never closed, or 0. */
GArray *typed_rows(const char *bytes, size_t length, char delimiter, unsigned *open_line);

/* Texts returned are to be freed. A key is in lower case, without blanks, hyphens and underscores. */
char *typed_replace(const char *text, const char *pattern, const char *replacement);
char *typed_key(const char *text);
bool typed_key_is(const char *text, const char *pattern);

/* The number at the start of `text` if its decimal mark is `mark`, or NAN. It may have groups of thousands
 * and an exponent. `rest` gets what follows it. */
double typed_number(const char *text, char mark, const char **rest);
