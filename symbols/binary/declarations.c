#include "symbols/binary/declarations.h"

#include "symbols/binary/debug_info_entries.h"

#include <dwarf.h>
#include <string.h>

/* So many tell a source file from another. */
#define ENOUGH_DECLARATIONS 200

/* Compilers make up names and do not mark all of them, and every program has some. */
static bool is_telling(const char *name)
{
    static const char *const common[] = {"main", "argc", "argv", "MAIN__", NULL};
    return name && g_ascii_isalpha(*name) && !strchr(name, '.') && !g_str_has_prefix(name, "operator") &&
           !g_strv_contains(common, name);
}

static bool visit_declaration(const struct die_walk *walk, Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    if (!is_telling(name) || dwarf_hasattr_integrate(die, DW_AT_artificial) ||
        dwarf_hasattr(die, DW_AT_declaration))
        return true;
    struct position position = debug_info_declared_at(walk->info, *die);
    if (position.file == walk->file && position.line)
        g_array_append_vals(walk->found, &(struct declaration){position.line, name}, 1);
    return true;
}

static int compare_declarations(const void *left, const void *right)
{
    const struct declaration *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

GArray *declarations_in_file(struct debug_info *info, uint64_t address, const char *file)
{
    struct die_walk walk = {info, visit_declaration,
                            .found = g_array_new(FALSE, FALSE, sizeof(struct declaration)), .file = file};
    const struct debug_scope *own = debug_info_place(info, address).scope;
    const struct compilation_unit *unit = debug_info_unit(info, address);
    while (own && own->parent)
        own = own->parent;
    for (guint i = 0; unit && i < unit->functions->len; i++) {
        struct debug_scope *function = g_array_index(unit->functions, struct owned_span, i).owner;
        visit_declaration(&walk, &function->die);
        if (function == own || (walk.found->len < ENOUGH_DECLARATIONS &&
                                debug_info_declared_at(info, function->die).file == file))
            debug_info_walk(&walk, &function->die, 0);
    }
    g_array_sort(walk.found, compare_declarations);
    return walk.found;
}

static bool visit_variable(const struct die_walk *walk, Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    Dwarf_Attribute attribute, indexed;
    Dwarf_Op *location;
    size_t length;
    if ((tag == DW_TAG_variable || tag == DW_TAG_common_block) &&
        dwarf_attr(die, DW_AT_location, &attribute) &&
        dwarf_getlocation(&attribute, &location, &length) == 0 && length == 1) {
        Dwarf_Addr address = location->atom == DW_OP_addr ? location->number : 0;
        if ((location->atom == DW_OP_addrx || location->atom == DW_OP_GNU_addr_index) &&
            dwarf_getlocation_attr(&attribute, location, &indexed) == 0)
            dwarf_formaddr(&indexed, &address);
        if (address) {
            Dwarf_Die *entry = g_new(Dwarf_Die, 1);
            *entry = *die;
            g_hash_table_insert(walk->info->variables, GSIZE_TO_POINTER(address), entry);
        }
    }
    return tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block;
}

Dwarf_Die declarations_entry_of_variable(struct debug_info *info, uint64_t address)
{
    if (!info)
        return (Dwarf_Die){0};
    if (!info->variables) {
        info->variables = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        for (guint i = 0; i < info->units->len; i++)
            debug_info_walk(&(struct die_walk){.info = info, .visit = visit_variable},
                            debug_info_entries(info->units->pdata[i]), 0);
    }
    const Dwarf_Die *entry = g_hash_table_lookup(info->variables, GSIZE_TO_POINTER(address));
    return entry ? *entry : (Dwarf_Die){0};
}

struct position declarations_of_variable(struct debug_info *info, uint64_t address)
{
    Dwarf_Die entry = declarations_entry_of_variable(info, address);
    return entry.addr ? debug_info_declared_at(info, entry) : (struct position){0};
}

static void add_locals(GArray *locals, Dwarf_Die *parent, Dwarf_Die block, bool with_inlined, unsigned depth)
{
    Dwarf_Die child;
    if (dwarf_hasattr(parent, DW_AT_low_pc) || dwarf_hasattr(parent, DW_AT_ranges))
        block = *parent;
    for (bool more = depth < MAX_DIE_DEPTH && dwarf_child(parent, &child) == 0; more;
         more = dwarf_siblingof(&child, &child) == 0) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            g_array_append_vals(locals, &(struct local_declaration){child, block}, 1);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_common_block ||
                 (with_inlined && tag == DW_TAG_inlined_subroutine))
            add_locals(locals, &child, block, with_inlined, depth + 1);
    }
}

GArray *declarations_of_locals(Dwarf_Die scope, bool with_inlined)
{
    GArray *locals = g_array_new(FALSE, FALSE, sizeof(struct local_declaration));
    add_locals(locals, &scope, scope, with_inlined, 0);
    return locals;
}

static bool visit_member(const struct die_walk *walk, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    if (dwarf_tag(die) != DW_TAG_member && dwarf_tag(die) != DW_TAG_inheritance)
        return false;
    if (dwarf_formudata(dwarf_attr(die, DW_AT_data_member_location, &attribute), &number) == 0)
        g_array_append_vals(walk->found, &(struct member_declaration){*die, number}, 1);
    else if (dwarf_formudata(dwarf_attr(die, DW_AT_data_bit_offset, &attribute), &number) == 0)
        g_array_append_vals(walk->found, &(struct member_declaration){*die, number / 8}, 1);
    return false;
}

static int compare_members(const void *left, const void *right)
{
    const struct member_declaration *a = left, *b = right;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

const GArray *declarations_of_members(struct debug_info *info, Dwarf_Die *record)
{
    GArray *members = g_hash_table_lookup(info->members, record->addr);
    if (!members) {
        members = g_array_new(FALSE, FALSE, sizeof(struct member_declaration));
        debug_info_walk(&(struct die_walk){info, visit_member, .found = members}, record, 0);
        g_array_sort(members, compare_members);
        g_hash_table_insert(info->members, record->addr, members);
    }
    return members;
}
