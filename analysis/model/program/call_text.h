/* What the source text shows of the calls of a function on one line. It is read as text and not parsed, so
 * each answer is the cautious one where macros, several lines or a profile without source hide something. */
#pragma once

#include "analysis/model/run/names.h"

/* The calls of `function` on the line of `code`, such as "pow(r, 3)", ending with NULL; also where the line
 * leaves out the suffix f or l. Free them with g_strfreev. */
char **call_texts(const struct run *run, uint64_t code, const char *function);

/* The number that is a call's last argument; NAN if that is anything else. */
double call_text_last_number(const char *call);

/* The number after the only ** on the line of `code`; NAN if there is no such number. */
double call_text_fortran_exponent(const struct run *run, uint64_t code);

/* Whether the arguments are plain variables and numbers, none of which the text of loops.loop may change. */
bool call_text_is_invariant(const struct run *run, const char *call, uint64_t loop);

/* The arrays in the arguments, ending with NULL, if the text of `outer` changes none of their variables, but
 * for `index`, which the loop `inner` counts from a number. Otherwise NULL. In Fortran they may be functions.
 * Free them with g_strfreev. */
char **call_text_steady_arrays(const struct run *run, const char *call, uint64_t outer, uint64_t inner,
                               const char *index);
