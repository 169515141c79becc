/* The functions and variables of a module, from its symbol tables and, where it is stripped, from .eh_frame.
 */
#pragma once

#include <gelf.h>
#include <glib.h>
#include <stdbool.h>

struct symbol {
    uint64_t start, end;        /* first, so that an array of these suits span_find() */
    const char *name;           /* NULL if only its bounds are known */
    unsigned unit;              /* which object file a local symbol came from; 0 for a global one */
    const struct symbol *owner; /* for a cold part, its function */
    const struct symbol *cold;  /* for a function, its cold part; for that, the next one */
};

struct symbols;

/* Either file may be NULL. They must outlive the result. */
struct symbols *symbols_read(Elf *elf, Elf *debug);
void symbols_destroy(struct symbols *symbols);

/* Gives the function that starts at `address` this name, unless it has one. `name` must outlive it. */
void symbols_name_function(struct symbols *symbols, uint64_t address, const char *name);

/* What holds an address, or NULL. */
const struct symbol *symbols_function(const struct symbols *symbols, uint64_t address);
const struct symbol *symbols_variable(const struct symbols *symbols, uint64_t address);

/* The function that an OpenMP construct was outlined from, or NULL. */
const struct symbol *symbols_outliner(const struct symbols *symbols, const struct symbol *outlined);

/* The symbol that the loader puts in a slot of the global offset table, with start 0 if it is another
 * module's. */
const struct symbol *symbols_import(const struct symbols *symbols, uint64_t slot);
