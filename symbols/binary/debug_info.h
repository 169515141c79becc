/* Source positions and inlining, from DWARF. A compilation unit is read when an address in it is first asked
 * for. All texts live as long as the debug_info, and equal file names are one pointer. */
#pragma once

#include "profile/tables/name_constants.h"
#include "symbols/binary/source_path.h"

#include <elfutils/libdw.h>
#include <glib.h>

struct position {
    const char *file; /* absolute where DWARF allows; NULL if unknown */
    unsigned line, column;
};

/* A function, or one inlined copy of a function. */
struct debug_scope {
    const struct debug_scope *parent; /* NULL for a function that is not inlined */
    unsigned depth;                   /* 0 for that */
    struct position call;             /* in the parent */
    enum language language;
    Dwarf_Die die;
    GArray *children; /* their address ranges */
};

/* Where an instruction comes from. */
struct source_place {
    const struct debug_scope *scope; /* the innermost; NULL if unknown */
    struct position position;
};

struct debug_info;

/* `dwarf` must outlive it. */
struct debug_info *debug_info_create(Dwarf *dwarf);
void debug_info_destroy(struct debug_info *info);

/* `info` may be NULL. */
struct source_place debug_info_place(struct debug_info *info, uint64_t address);

/* The same place as seen from the scope around it: the call that was inlined. */
static inline struct source_place place_caller(struct source_place place)
{
    return (struct source_place){place.scope->parent, place.scope->call};
}

/* The innermost frame outside system headers, or else the outermost. */
struct source_place place_for_user(struct source_place place);

struct position debug_info_declared_at(struct debug_info *info, Dwarf_Die die);

/* Tells the compilation unit of an address from all others. For this and the next, `info` may be NULL. */
struct compilation_unit *debug_info_unit(struct debug_info *info, uint64_t address);

/* The MD5 that this unit gives for the file of one of its positions; NULL if there is none. */
const uint8_t *debug_info_md5(struct debug_info *info, uint64_t address, const char *file);
