/* Fills in the tables of profile/tables/names.def from the binaries that ran. Link SYMBOLS_LIBS. */
#pragma once

#include "profile/profile.h"

/* Remembers the binaries that it has read, and holds no descriptor open. */
struct namer;

/* `folders`, NULL or ending with NULL, are searched for binaries that have moved, debug files and source
 * files. */
struct namer *namer_create(const char *const *folders);
void namer_destroy(struct namer *namer);

/* Names every CODE cell of `run` that has no name yet, and sets run->named. Cannot fail: what has no symbol
 * is module+0xoffset, and a missing or rebuilt binary gets a row in `notes` with the topic "names". */
void namer_name_run(struct namer *namer, struct run *run);

/* Names what run_fold() needs of `from`, with the names going to `run`. */
void namer_name_samples(struct namer *namer, struct run *run, const struct run *from);

/* Before two runs are added: where one was named from a poorer copy of a binary, it loses those names. */
void names_keep_best(struct run *a, struct run *b);

/* The text of `file`. NULL unless the binary itself says that `code` comes from there. */
struct source_file;
const struct source_file *namer_find_source(struct namer *namer, const struct run *run, uint64_t code,
                                            const char *file);

/* Adds `source_lines` for the hot code of a named run, from the source files that can be read. */
void source_add_lines(struct namer *namer, struct run *run);
void source_remove_lines(struct run *run);
