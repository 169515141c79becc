/* Writes what a binary says of one address into a run's tables. */
#pragma once

#include "symbols/namer.h"

/* One module of the run that is being named. */
struct module_naming {
    struct namer *namer;
    struct run *run;
    struct modules_row module;
    struct binary *binary;
};

/* A row of `codes`, and those of its function, loops and inlined frames that the run lacks. */
void name_rows_add_code(const struct module_naming *naming, uint64_t code);

/* A row of `globals`. */
void name_rows_add_global(const struct module_naming *naming, uint64_t code);
