/* Remembers the binaries that it has read, and their loops. Holds no descriptor open. */
#pragma once

#include "profile/profile.h"

struct binary;
struct loops;
struct namer;
struct source_file;
struct symbol;

/* `folders`, NULL or ending with NULL, are searched for binaries that have moved, debug files and source
 * files. */
struct namer *namer_create(const char *const *folders);
void namer_destroy(struct namer *namer);

/* `run` holds the texts of `module`. For NULL, a binary of which nothing is known. */
struct binary *namer_binary(struct namer *namer, const struct run *run, const struct modules_row *module);

const struct loops *namer_loops(struct namer *namer, struct binary *binary, const struct symbol *function);

/* The text of `file`. NULL unless the binary itself says that `code` comes from there. */
const struct source_file *namer_find_source(struct namer *namer, const struct run *run, uint64_t code,
                                            const char *file);
