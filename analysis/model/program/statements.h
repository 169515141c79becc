/* Statements in the source text that a profile holds. They are told by punctuation, without parsing. */
#pragma once

#include "profile/profile.h"

struct stored_source {
    const struct run *run;
    uint64_t file; /* as in source_lines */
    bool is_fortran, is_fixed_form;
};

struct line_range {
    uint64_t first, last;
};

/* `path` may be NULL. */
struct stored_source stored_source_of(const struct run *run, const char *path);

/* NULL if the profile lacks it. */
const char *stored_line(const struct stored_source *source, uint64_t line);

/* The lines of the statement that `line` is part of, as far as the profile has them. It must have that one.
 */
struct line_range statement_around(const struct stored_source *source, uint64_t line);

/* Where `expression` first stands in a line of that source, whatever the blanks, and how many bytes it takes
 * there. NULL if it does not, or only in a comment or as part of a longer name. */
const char *statement_find(const struct stored_source *source, const char *text, const char *expression,
                           size_t *length);
