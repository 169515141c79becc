/* The inside of debug_info.c, for the code that looks for other entries than scopes. */
#pragma once

#include "symbols/binary/debug_info.h"
#include "symbols/binary/span.h"

/* Bounds the recursion through damaged debug data. */
#define MAX_DIE_DEPTH 256

struct compilation_unit {
    Dwarf_Die die;   /* holds the lines and address ranges */
    Dwarf_Die split; /* holds the functions: the same, unless built with -gsplit-dwarf */
    enum language language;
    GArray *functions; /* NULL until it is read */
};

struct owned_span {
    struct span span;
    void *owner;
};

struct debug_info {
    GPtrArray *units, *scopes;
    GArray *unit_spans;
    GStringChunk *names;
    GHashTable *files;          /* libdw's pointer to a name, to ours */
    GHashTable *call_operators; /* for scope_names.c, by the address of their entries */
    GHashTable *members;        /* of records, likewise */
    GHashTable *variables;      /* address to Dwarf_Die; NULL until it is read */
};

struct die_walk {
    struct debug_info *info;
    /* Returns whether to go on into the entry's children. */
    bool (*visit)(const struct die_walk *walk, Dwarf_Die *die);
    struct debug_scope *parent;
    enum language language;
    GArray *found;    /* struct owned_span, or a struct of declarations.h */
    const char *file; /* of the declarations */
};

/* Visits the entries below `die`, which lies `depth` deep. */
void debug_info_walk(const struct die_walk *walk, Dwarf_Die *die, unsigned depth);

/* The entry that holds a unit's functions and variables. */
Dwarf_Die *debug_info_entries(struct compilation_unit *unit);
