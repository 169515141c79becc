/* What a function of the system's libraries is for, by its name. */
#pragma once

#include "analysis/model/calls/io_names.h"

/* Paths name a call by its last byte and `calls` by its first, which is no further back than this. */
#define LONGEST_CALL_BYTES 7

enum library_work {
    LIBRARY_NONE, /* the program's own code */
    LIBRARY_MATH,
    LIBRARY_ALLOCATE,
    LIBRARY_RELEASE,
    LIBRARY_COPY,
    LIBRARY_OTHER,
    LIBRARY_IO /* of a sample, where time_use_at() says so; of no function by itself */
};

struct library_function {
    enum library_work work;
    const char *name; /* as programs call it: "exp" for __ieee754_exp_fma. NULL if it has no symbol */
    bool is_vector;   /* a version for several numbers at once */
    enum io_work io;
};

/* Of the function that holds `code`. Linkage stubs, and helpers that the compiler links in, are not the
 * program's own. The report owns the result. */
const struct library_function *library_function_at(struct report *report, uint64_t code);

/* Paths name a call by its last byte and `calls` by its first, which is no further back than this. */
#define LONGEST_CALL_BYTES 7

/* What count windows saw a call on a path reach; NULL if none, or several. A function that ends in a jump is
 * missing from paths, but not from this. */
const struct library_function *library_function_called_at(struct report *report, uint64_t last_byte);
