/* One function's register trace, and where its variables are in terms of that. */
#pragma once

#include "symbols/variables/locations.h"
#include "symbols/variables/type_walk.h"

/* A way from a variable to some data. */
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

struct local_variable {
    Dwarf_Die entry, block; /* the innermost block around it that has addresses */
    Dwarf_Die type;
    Dwarf_Attribute location;
    struct referent start;
    bool stays;        /* it has one location for all of its block */
    GArray *elsewhere; /* its pieces at both ends of each range; NULL until they are needed */
    uint64_t at;
    GArray *current; /* its pieces at `at` */
};

/* The struct local_variable of a scope that have data inside or behind them. The function owns them. */
GArray *traced_function_variables(struct traced_function *function, const struct debug_scope *scope);

/* A new array of its struct variable_piece at an instruction; with `at` 0, at the ends of all its ranges. */
GArray *local_variable_pieces(struct traced_function *function, struct local_variable *variable, uint64_t at);

/* Starts at a variable's entry. False for one that the compiler made up. */
bool referent_start(struct referent *referent, Dwarf_Die *entry, enum language language);
