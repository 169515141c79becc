/* A source file as a list of tokens, without comments and directives. No macro is expanded. */
#pragma once

#include "profile/tables/name_constants.h"

#include <glib.h>
#include <stdbool.h>

#define NO_TOKEN (-1)

struct source_token {
    const char *text; /* within its line */
    unsigned length, line, column;
    int partner; /* of a bracket; else NO_TOKEN */
    bool is_word;
};

/* Each Fortran statement ends with a ";". */
struct source_tokens {
    enum language language;
    const GPtrArray *lines;
    struct source_token *all;
    int count;
};

/* `lines` must outlive the result. The ending of `path` tells Fortran's fixed form. */
struct source_tokens *source_tokens_read(const GPtrArray *lines, const char *path, enum language language);
void source_tokens_destroy(struct source_tokens *tokens);

/* `choices` has a blank after each. These three are false for any number that is no token's. */
bool token_is_among(const struct source_tokens *tokens, int at, const char *choices);
bool token_is_word(const struct source_tokens *tokens, int at);
bool token_assigns(const struct source_tokens *tokens, int at);

/* The last token of that line to start at or before the column, or else its first; NO_TOKEN if it has none.
 */
int token_at(const struct source_tokens *tokens, unsigned line, unsigned column);

/* The same, but only if the column is within it, which it seldom is in a file that has been edited. */
int token_exactly_at(const struct source_tokens *tokens, unsigned line, unsigned column);

/* From the first to the last, with one blank where the source has any space. To be freed. */
char *tokens_text(const struct source_tokens *tokens, int first, int last);

/* The tokens around `at`, up to the next ";" or brace on each side. */
void tokens_find_statement(const struct source_tokens *tokens, int at, int *first, int *last);
