/* Fills in the tables of profile/tables/names.def from the binaries that ran. Link SYMBOLS_LIBS. */
#pragma once

#include "symbols/namer.h"

#define NAMING_TOPIC "names"

/* Names every CODE cell of `run` that has no name yet, and sets run->named. Cannot fail: what has no symbol
 * is module+0xoffset, and a missing or rebuilt binary gets a row in `notes` with NAMING_TOPIC. */
void naming_fill_run(struct namer *namer, struct run *run);

/* Names what run_fold() needs of `from`, with the names going to `run`. */
void naming_fill_samples(struct namer *namer, struct run *run, const struct run *from);

/* Before two runs are added: where one was named from a poorer copy of a binary, it loses those names. */
void naming_keep_best(struct run *a, struct run *b);
