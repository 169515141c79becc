/* DWARF's locations of variables, in terms of a register trace. */
#pragma once

#include "symbols/variables/register_trace.h"

/* Where a variable is, or one piece of it. */
struct variable_piece {
    uint64_t offset, bytes; /* in the variable; no bytes if it is whole */
    const struct symbolic *value;
    bool is_in_memory; /* then `value` is its address */
};

struct location_context {
    struct register_trace *trace;
    struct symbolic_pool *pool;
    Dwarf_Attribute frame_base; /* of the function; its valp is NULL if there is none */
};

/* Appends the struct variable_piece that an expression of `attribute` gives before the instruction at
 * `address`. */
void locations_evaluate(const struct location_context *context, Dwarf_Attribute *attribute,
                        const Dwarf_Op *operations, size_t count, uint64_t address, GArray *pieces);
