/* What people call a holder of memory. The call paths that lead to one line of the program are one holder. */
#pragma once

#include "analysis/model/run/names.h"

struct holder_name {
    enum holder holder;
    const char *object;   /* "grid->rho", "allocation at solver.c:41", "stacks" */
    const char *phrase;   /* for a sentence: "`grid->rho` (solver.c:41)" */
    const char *function; /* the program's; these two are empty, and the line 0, if unknown */
    const char *file;
    unsigned line;
    uint64_t code, path; /* the program's call and what led to it; 0 if there is none */
};

/* The report owns the result, and gives the same one for keys that are one holder. */
const struct holder_name *holder_name_of(struct report *report, struct memory_holders_key key);

/* For a row of either table. */
#define HOLDER_NAME(report, row) \
    holder_name_of(report,       \
                   (struct memory_holders_key){(row)->holder, (row)->path, (row)->label, (row)->address})

/* "allocation", "global", "stacks" and so on, for scripts. */
const char *holder_kind_name(enum holder holder);

/* Whether it is the program's data, and not code, a runtime's or spot's. */
bool holder_is_data(enum holder holder);
