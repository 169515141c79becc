/* What a function of the system's libraries is for, by its name. */
#pragma once

#include "analysis/model/run/names.h"

enum library_work {
    LIBRARY_NONE, /* the program's own code */
    LIBRARY_MATH,
    LIBRARY_ALLOCATE,
    LIBRARY_RELEASE,
    LIBRARY_COPY,
    LIBRARY_OTHER
};

struct library_function {
    enum library_work work;
    const char *name; /* as programs call it: "exp" for __ieee754_exp_fma. NULL if it has no symbol */
    bool is_vector;   /* a version for several numbers at once */
};

/* Of the function that holds `code`. Linkage stubs, and helpers that the compiler links in, are not the
 * program's own. The report owns the result. */
const struct library_function *library_function_at(struct report *report, uint64_t code);
