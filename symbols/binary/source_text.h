/* The text of source files. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The lines of a file, cut to a bounded length. None if it cannot be read. */
GPtrArray *source_text_read(const char *path);

/* Whether the statement on `line` has the identifier that `name` starts with, in any case. */
bool source_text_has_name(const GPtrArray *lines, unsigned line, const char *name);

/* Whether `line` may be a call of a macro, which can declare anything. */
bool source_text_has_macro(const GPtrArray *lines, unsigned line);

/* The line of the innermost Fortran `do` that is open at `line`, which may be that line itself; 0 if there is
 * none. */
unsigned source_text_open_do(const GPtrArray *lines, unsigned line);

/* Whether C or C++ has all of these lines, and on none of them a word that could make a loop. */
bool source_text_lacks_loop(const GPtrArray *lines, unsigned first, unsigned last);

/* The line of the `for` that a pragma on `line` belongs to; 0 if that is no such pragma. */
unsigned source_text_for_after_pragma(const GPtrArray *lines, unsigned line);
