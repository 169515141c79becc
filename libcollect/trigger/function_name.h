/* How a user names a function. */
#pragma once

#include <stdbool.h>

/* Whether `symbol` is the function that the user calls `name`. That may be the symbol itself; a C++ name with
 * or without its outer scopes, template arguments and parameters; or a Fortran name in any letter case, with
 * or without `module::`. A compiler's specialised copy counts as the function. May allocate. */
bool function_name_matches(const char *name, const char *symbol);
