/* Where DWARF says that names are declared. `info` may be NULL. */
#pragma once

#include "symbols/binary/debug_info.h"

struct declaration {
    unsigned line;
    const char *name; /* may end in template arguments */
};

/* A new array, by line, of some names that this unit declares in that file: its functions, and what is
 * declared in several of them, among them the one at `address`. */
GArray *declarations_in_file(struct debug_info *info, uint64_t address, const char *file);

/* Where the variable that starts at `address` is defined. The first call reads every unit. */
struct position declarations_of_variable(struct debug_info *info, uint64_t address);

/* Its entry, whose addr is NULL if there is none. */
Dwarf_Die declarations_entry_of_variable(struct debug_info *info, uint64_t address);

struct local_declaration {
    Dwarf_Die entry;
    Dwarf_Die block; /* the innermost one around it that has addresses */
};

/* A new array of the parameters and variables of a function or of an inlined copy, those of its blocks
 * included. */
GArray *declarations_of_locals(Dwarf_Die scope, bool with_inlined);

struct member_declaration {
    Dwarf_Die entry;
    uint64_t offset; /* in bytes */
};

/* The members and base classes that take room in a record, by offset. `info` must not be NULL, and owns them.
 */
const GArray *declarations_of_members(struct debug_info *info, Dwarf_Die *record);
