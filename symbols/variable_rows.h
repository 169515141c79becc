/* Fills the tables of variable_names.def. */
#pragma once

#include "symbols/namer.h"

/* For the hot code and the allocations of a named run. What it has stays, unless source text gives more. */
void variable_rows_add(struct namer *namer, struct run *run);

/* Leaves the names, without the pieces of source lines. */
void variable_rows_remove_texts(struct run *run);
