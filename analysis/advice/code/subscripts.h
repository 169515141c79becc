/* What the text of an access, such as "a[i][j + 1]" or "u(i, j)", says of a loop's index. */
#pragma once

#include <stdbool.h>

/* Whether the index appears in it at all. */
bool subscripts_use(const char *access, const char *index);

/* Whether the index is a term by itself in the subscript that varies fastest in memory, and in no other term.
 */
bool subscripts_run_along(const char *access, const char *index, bool is_fortran);

/* The plain variables that a line adds to, as in "s += x" or "s = s + x", ending with NULL. `line` may be
 * NULL. Free them with g_strfreev. */
char **subscripts_summed_variables(const char *line);

/* The plain variable that a line assigns, if it starts with that statement; else NULL. `line` may be NULL.
 * Free it. */
char *subscripts_assigned_variable(const char *line);

/* The plain variables and numbers that a line divides by, as subscripts_summed_variables(). */
char **subscripts_divisors(const char *line);

/* The trips of the loop that starts on this line, if both its bounds are numbers and it steps by one. Else 0.
 */
unsigned subscripts_constant_trips(const char *line);
