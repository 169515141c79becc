/* What compilers make of names. */
#pragma once

#include "profile/tables/name_constants.h"

#include <stdbool.h>

/* The name as the programmer wrote it, to be freed. A compiler's suffix, as in `solve._omp_fn.0`, stays. */
char *demangle(const char *symbol, enum language language, bool with_parameters);

/* LANGUAGE_UNKNOWN unless the mangling tells. */
enum language language_of_symbol(const char *symbol);

/* Where the mark of an outlined OpenMP construct begins in a symbol. NULL if it has none, or is NULL. */
const char *outlined_suffix(const char *symbol);
