/* The variables through which one function can reach an address, from DWARF and a trace of its registers. */
#pragma once

#include "symbols/variables/register_trace.h"
#include "symbols/variables/type_walk.h"

struct referent {
    struct type_walk walk;
    const struct debug_scope *scope; /* of its variable; NULL for a global */
    const struct symbolic *base;     /* the pointer or address that the last offset counts from */
    bool is_current;                 /* DWARF says so for this very instruction, not just for another one */
    bool is_member;                  /* it starts from the object of a member function */
};

struct traced_function {
    struct binary *binary;
    const struct symbol *symbol;
    struct symbolic_pool *pool;
    struct register_trace *trace; /* NULL if there is none */
    Dwarf_Attribute frame_base;
    GArray *homes;         /* struct frame_home */
    GHashTable *variables; /* by struct debug_scope */
};

struct traced_function *traced_function_create(struct binary *binary, const struct symbol *symbol);
void traced_function_destroy(struct traced_function *function);

/* A new array of struct referent for `address`, as the instruction at `at` sees it. It moves the trace, as
 * does the next. */
GArray *referents_of_address(struct traced_function *function, uint64_t at, const struct symbolic *address);

/* The same for the variables and members that get the result of the call at `at`. */
GArray *referents_of_result(struct traced_function *function, uint64_t at);
