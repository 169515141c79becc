/* What the programmer would call a function that the compiler has named. CSV and JSON keep the latter. */
#pragma once

#include "analysis/sheet/short_names.h"
#include "profile/profile.h"

struct readable_name {
    struct code_name name;
    const char *file; /* where the code that it names begins; empty if unknown */
    uint64_t line;
    bool is_clone; /* a copy or a part that the compiler made */
};

/* Clear `name` of either result with code_name_clear. */
struct readable_name readable_name_of_function(const struct run *run, const struct functions_row *function);

/* As far as the text of functions.name tells. Any other text stays as it is. */
struct readable_name readable_name_of_text(const char *text);

/* Shows the label of a Kokkos kernel, unless that is NULL: in place of a name that the compiler or Kokkos
 * chose, and beside one that the programmer did. */
void readable_name_add_kernel(struct code_name *name, const char *label);
