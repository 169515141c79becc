/* From a variable's DWARF type and an offset to the member or element that lies there. */
#pragma once

#include "symbols/binary/debug_info.h"
#include "symbols/variables/data_path.h"

/* `bytes` plus any multiple of `period`. */
struct data_offset {
    int64_t bytes;
    uint64_t period;
};

/* How far a walk has come. */
struct type_walk {
    struct data_path path;
    unsigned sure_parts; /* the rest holds only if an unknown index stays within the array that it seems to */
    unsigned holder_parts; /* up to the last pointer, or else the first array behind it; 0 if it has passed
                              neither */
    bool in_array;         /* it has passed that array */
    Dwarf_Die type;
    struct data_offset offset; /* that is left within `type` */
    bool is_indirect;          /* it has passed a pointer or a subscript */
    Dwarf_Die record;          /* the last record after one of those; its addr is NULL if there is none */
    uint64_t record_offset;
    const char *type_alias, *record_alias; /* their typedefs, or NULL */
};

struct record_field {
    const char *name; /* interned */
    uint64_t offset, bytes;
};

/* The type of an entry without its typedefs and qualifiers. Its addr is NULL if there is none. */
Dwarf_Die type_of_entry(Dwarf_Die *entry);

/* 0 if unknown. */
uint64_t type_bytes(Dwarf_Die *type);

/* The same, but for an array descriptor the least that it takes. */
uint64_t type_room_bytes(Dwarf_Die *type);

/* Whether it is a pointer, a reference or a Fortran array descriptor. */
bool type_leads_elsewhere(Dwarf_Die *type);

/* Whether it has data inside or behind it. */
bool type_is_compound(Dwarf_Die *type);

/* Whether an index is more likely to start before the next array than so near the end of this one. */
bool is_near_array_end(uint64_t offset, uint64_t array_bytes);

/* Goes into the walk's type as far as the offset tells. */
void type_walk_descend(struct type_walk *walk, struct debug_info *info, struct data_offset offset);

/* The same for what its type points to. False unless the walk has ended on a pointer. */
bool type_walk_follow(struct type_walk *walk, struct debug_info *info, struct data_offset offset);

/* How many parts name the array or record that holds the data. */
static inline unsigned type_walk_holder(const struct type_walk *walk)
{
    return walk->holder_parts ? walk->holder_parts : MIN(walk->path.count, 1);
}

/* "struct car", interned; NULL if the walk has no record. Appends the struct record_field that so many bytes
 * cover. */
const char *type_walk_fields(const struct type_walk *walk, struct debug_info *info, unsigned bytes,
                             GArray *fields);
