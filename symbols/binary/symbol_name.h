/* What compilers make of names. */
#pragma once

#include "profile/tables/name_constants.h"

#include <stdbool.h>

/* The name as the programmer wrote it, to be freed. A compiler's suffix, as in `solve._omp_fn.0`, stays. */
char *symbol_name_demangle(const char *symbol, enum language language, bool with_parameters);

/* LANGUAGE_UNKNOWN unless the mangling tells. */
enum language symbol_name_language(const char *symbol);

/* Where the mark of an outlined OpenMP construct begins in a symbol. NULL if it has none, or is NULL. */
const char *symbol_name_outlined_suffix(const char *symbol);

/* Whether it is a function of libc or of a language runtime that never returns. `name` may be NULL. */
bool symbol_name_never_returns(const char *name);
