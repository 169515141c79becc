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

struct symbol_table;

/* Either file may be NULL. They must outlive the result. */
struct symbol_table *symbol_table_read(Elf *elf, Elf *debug);
void symbol_table_destroy(struct symbol_table *symbols);

/* Gives the function that starts at `address` this name, unless it has one. `name` must outlive it. */
void symbol_table_name_function(struct symbol_table *symbols, uint64_t address, const char *name);

/* What holds an address, or NULL. */
const struct symbol *symbol_table_function(const struct symbol_table *symbols, uint64_t address);
const struct symbol *symbol_table_variable(const struct symbol_table *symbols, uint64_t address);

/* The function so many places after `function`, or before it; NULL beyond the ends. */
const struct symbol *symbol_table_neighbour(const struct symbol_table *symbols, const struct symbol *function,
                                            ptrdiff_t distance);

/* The function whose name is the first `length` bytes of that of `part`; of several, the one from the same
 * file. NULL if there is none. */
const struct symbol *symbol_table_by_stem(const struct symbol_table *symbols, const struct symbol *part,
                                          size_t length);

/* The symbol that the loader puts in a slot of the global offset table, with start 0 if it is another
 * module's. */
const struct symbol *symbol_table_import(const struct symbol_table *symbols, uint64_t slot);
