#include "symbols/binary/scope_names.h"

#include "symbols/binary/debug_info_entries.h"
#include "symbols/binary/symbol_name.h"

#include <dwarf.h>
#include <string.h>

#define CALL_OPERATOR "operator()"
/* Bound the work on damaged debug data. */
#define MAX_NESTING 32
#define MAX_REFERENCES 8

/* GCC gives no linkage name to what only one unit can see, and no line to a lambda's call operator. The
 * entries around the operator tell both. */
struct call_operator {
    const char *name;
    unsigned line; /* of its class */
};

static bool is_call_operator(Dwarf_Die *die)
{
    const char *name = dwarf_diename(die);
    return name && g_str_has_prefix(name, CALL_OPERATOR);
}

/* NULL if it has none. */
static char *demangled_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    return symbol_name_language(symbol) == LANGUAGE_CXX ? symbol_name_demangle(symbol, LANGUAGE_CXX, false)
                                                        : NULL;
}

static bool is_class(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
}

/* Of the last of `count` entries, each of which holds the next. */
static char *qualified_name(Dwarf_Die *path, size_t count)
{
    GString *name = g_string_new(NULL);
    for (Dwarf_Die *die = path; die < path + count; die++) {
        g_autofree char *whole = dwarf_tag(die) == DW_TAG_subprogram ? demangled_name(die) : NULL;
        const char *own = is_call_operator(die) ? CALL_OPERATOR : dwarf_diename(die);
        if (!own && is_class(dwarf_tag(die)))
            own = "{lambda}";
        if (whole)
            g_string_assign(name, whole);
        else if (own)
            g_string_append_printf(name, "%s%s", name->len ? "::" : "", own);
    }
    return g_string_free(name, FALSE);
}

static void find_call_operators(struct debug_info *info, Dwarf_Die *parent, Dwarf_Die *path, size_t depth)
{
    Dwarf_Die *die = &path[depth];
    if (depth == MAX_NESTING || dwarf_child(parent, die) != 0)
        return;
    do {
        int tag = dwarf_tag(die);
        if (tag == DW_TAG_subprogram && is_class(dwarf_tag(parent)) && is_call_operator(die)) {
            g_autofree char *name = qualified_name(path, depth + 1);
            struct call_operator *found = g_new(struct call_operator, 1);
            *found = (struct call_operator){g_string_chunk_insert_const(info->names, name),
                                            debug_info_declared_at(info, *parent).line};
            g_hash_table_insert(info->call_operators, die->addr, found);
        }
        if (is_class(tag) || tag == DW_TAG_subprogram || tag == DW_TAG_namespace ||
            tag == DW_TAG_lexical_block)
            find_call_operators(info, die, path, depth + 1);
    } while (dwarf_siblingof(die, die) == 0);
}

/* NULL if it is none, or is in no class. */
static const struct call_operator *call_operator_of(struct debug_info *info, Dwarf_Die die)
{
    if (!is_call_operator(&die))
        return NULL;
    Dwarf_Attribute reference;
    for (int i = 0; i < MAX_REFERENCES && (dwarf_attr(&die, DW_AT_abstract_origin, &reference) ||
                                           dwarf_attr(&die, DW_AT_specification, &reference));
         i++)
        if (!dwarf_formref_die(&reference, &die))
            return NULL;
    Dwarf_Die unit, path[MAX_NESTING];
    /* A unit that has been searched is in the table too. */
    if (dwarf_diecu(&die, &unit, NULL, NULL) && !g_hash_table_contains(info->call_operators, unit.addr)) {
        g_hash_table_insert(info->call_operators, unit.addr, NULL);
        find_call_operators(info, &unit, path, 0);
    }
    return g_hash_table_lookup(info->call_operators, die.addr);
}

char *scope_name(struct debug_info *info, const struct debug_scope *scope)
{
    Dwarf_Die die = scope->die;
    char *demangled = demangled_name(&die);
    if (demangled)
        return demangled;
    const struct call_operator *call = call_operator_of(info, die);
    const char *name = call ? call->name : dwarf_diename(&die);
    return g_strdup(name ? name : "?");
}

unsigned scope_first_line(struct debug_info *info, const struct debug_scope *scope)
{
    unsigned line = debug_info_declared_at(info, scope->die).line;
    const struct call_operator *call = line ? NULL : call_operator_of(info, scope->die);
    return call ? call->line : line;
}
