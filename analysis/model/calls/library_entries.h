/* How the program came to be in a library: by which of its calls, and through which exported function. */
#pragma once

#include "analysis/model/calls/library_roles.h"

struct library_entry {
    /* By which the library was entered, or else its outermost one that has a name. NULL if none has. Within
     * one report, the same name is the same pointer. */
    const char *function;
    uint64_t site;                 /* the program's innermost call on the way there; 0 if there is none */
    const struct library *through; /* the library that the program called, if that is another; or NULL */
};

/* Of a sample. All zero for one in the executable or in no library. */
struct library_entry library_entry_at(struct report *report, uint64_t code, uint64_t path);

/* "MPI_Send" for any of its spellings, such as pmpi_send_ or MPI_SEND; NULL for other names. Free it with
 * g_free. */
char *mpi_name_as_in_c(const char *name);

/* Whether it has none, and lies outside the executable. There an offset is the best name that a function has,
 * and its owner can look that up. */
bool code_is_nameless_in_library(struct report *report, uint64_t code);

#define NAMELESS_NAME "(no name)"

/* Whether the function that holds `code` has a symbol. */
bool code_has_name(const struct run *run, uint64_t code);

/* What to call a function without a symbol, which must be in a library: "fftw_execute > (no name)", after the
 * nearest one there that has a name, or else "FFTW > (no name)". Free it with g_free. */
char *nameless_describe(struct report *report, uint64_t code, uint64_t path);
