#include "symbols/variables/referents.h"

#include "symbols/binary/declarations.h"

#include <dwarf.h>

/* For one address, of all that it is computed from. */
#define MAX_LOADS_FOLLOWED 12
#define MAX_REFERENTS 64
struct referent_search {
    struct traced_function *function;
    uint64_t at;
    const struct debug_scope *scope;
};

static void add_referent(GArray *found, const struct referent *referent)
{
    FOR_EACH_ELEMENT (found, const struct referent, other)
        if (other->base == referent->base && other->scope == referent->scope &&
            other->walk.path.count == referent->walk.path.count &&
            data_path_shared(&other->walk.path, &referent->walk.path) == other->walk.path.count)
            return;
    if (found->len < MAX_REFERENTS)
        g_array_append_vals(found, referent, 1);
}

/* Whether `address` is counted from `base`, and by how much. */
static bool find_offset(struct symbolic_pool *pool, const struct symbolic *address,
                        const struct symbolic *base, struct data_offset *offset)
{
    for (const struct term *term = base->terms; term < base->terms + base->count; term++)
        if (term_may_be_base(term) && symbolic_factor(address, term->unknown) != 1)
            return false;
    const struct symbolic *rest = symbolic_add(pool, address, -1, base);
    *offset = (struct data_offset){rest->constant, symbolic_period(rest)};
    return symbolic_has_base(base) || !symbolic_has_base(address);
}

/* The variable lies at `start`. */
static void try_storage(const struct referent_search *search, struct referent referent,
                        const struct symbolic *start, const struct symbolic *address, GArray *found)
{
    struct data_offset offset;
    if (!find_offset(search->function->pool, address, start, &offset))
        return;
    uint64_t bytes = type_room_bytes(&referent.walk.type);
    bool has_neighbours = !symbolic_has_base(start) || (symbolic_is_in_frame(start) && bytes);
    bool is_array =
        dwarf_tag(&referent.walk.type) == DW_TAG_array_type && !type_leads_elsewhere(&referent.walk.type);
    if (has_neighbours || !is_array) {
        if ((uint64_t)offset.bytes >= bytes || (offset.period && type_leads_elsewhere(&referent.walk.type)) ||
            (offset.period && address->count > start->count &&
             is_near_array_end((uint64_t)offset.bytes, bytes)))
            return;
        if (offset.period && has_neighbours)
            referent.walk.sure_parts = 0;
    } else if (symbolic_is_in_frame(start) && !offset.period) {
        return;
    }
    referent.base = start;
    type_walk_descend(&referent.walk, search->function->binary->debug_info, offset);
    add_referent(found, &referent);
}

/* The referent is a pointer with the value `base`. All of the stack frame is counted from one base. */
static void try_pointer(const struct referent_search *search, struct referent referent,
                        const struct symbolic *base, const struct symbolic *address, GArray *found)
{
    const GArray *homes = search->function->homes;
    struct data_offset offset;
    if (!symbolic_has_base(base) || !find_offset(search->function->pool, address, base, &offset))
        return;
    if (symbolic_is_in_frame(base) &&
        (!frame_home_at(homes, base) || frame_home_at(homes, base) != frame_home_at(homes, address)))
        return;
    referent.base = base;
    if (type_walk_follow(&referent.walk, search->function->binary->debug_info, offset))
        add_referent(found, &referent);
}

/* The pointer that is in a piece, if its walk then ends on one; else NULL. */
static const struct symbolic *enter_piece(const struct referent_search *search, struct referent *referent,
                                          const struct variable_piece *piece)
{
    if (piece->is_in_memory || (piece->bytes && piece->bytes != POINTER_BYTES) ||
        !symbolic_has_base(piece->value))
        return NULL;
    type_walk_descend(&referent->walk, search->function->binary->debug_info,
                      (struct data_offset){(int64_t)piece->offset, 0});
    return type_leads_elsewhere(&referent->walk.type) ? piece->value : NULL;
}

typedef void piece_visitor(const struct referent_search *search, const struct referent *variable,
                           const struct variable_piece *piece, const struct symbolic *wanted, GArray *found);

/* What is known for other instructions counts only for a variable of which nothing is known here, or if the
 * value `is_ahead` of this one. */
static void visit_pieces(const struct referent_search *search, piece_visitor *visit,
                         const struct symbolic *wanted, bool is_ahead, GArray *found)
{
    struct traced_function *function = search->function;
    for (const struct debug_scope *scope = search->scope; scope; scope = scope->parent) {
        GArray *variables = traced_function_variables(function, scope);
        FOR_EACH_ELEMENT (variables, struct local_variable, variable) {
            if (variable->at != search->at) {
                g_clear_pointer(&variable->current, g_array_unref);
                variable->current = local_variable_pieces(function, variable, variable->at = search->at);
            }
            bool is_known_here = false;
            struct referent referent = variable->start;
            FOR_EACH_ELEMENT (variable->current, const struct variable_piece, piece)
                is_known_here |= !piece->bytes && !is_ahead;
            if (!is_known_here && !variable->elsewhere)
                variable->elsewhere = local_variable_pieces(function, variable, 0);
            FOR_EACH_ELEMENT (variable->current, const struct variable_piece, piece)
                visit(search, &referent, piece, wanted, found);
            referent.is_current = false;
            if (!is_known_here)
                FOR_EACH_ELEMENT (variable->elsewhere, const struct variable_piece, piece)
                    visit(search, &referent, piece, wanted, found);
        }
    }
}

static void try_piece(const struct referent_search *search, const struct referent *variable,
                      const struct variable_piece *piece, const struct symbolic *address, GArray *found)
{
    struct data_offset offset;
    if (!find_offset(search->function->pool, address, piece->value, &offset))
        return;
    struct referent referent = *variable;
    if (piece->is_in_memory && !piece->bytes)
        try_storage(search, referent, piece->value, address, found);
    else if (enter_piece(search, &referent, piece))
        try_pointer(search, referent, piece->value, address, found);
}

static void try_global(const struct referent_search *search, const struct symbolic *address, GArray *found)
{
    struct binary *binary = search->function->binary;
    const struct symbol *symbol = symbol_table_variable(binary->symbols, (uint64_t)address->constant);
    Dwarf_Die entry =
        symbol ? declarations_entry_of_variable(binary->debug_info, symbol->start) : (Dwarf_Die){0};
    struct referent referent = {.is_current = true};
    if (entry.addr && referent_start(&referent, &entry, search->scope->language) && referent.walk.type.addr)
        try_storage(search, referent, symbolic_number(search->function->pool, (int64_t)symbol->start, 0),
                    address, found);
}

static GArray *find_referents(const struct referent_search *search, const struct symbolic *address,
                              int *loads)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct referent));
    if (!search->scope)
        return found;
    visit_pieces(search, try_piece, address, false, found);
    if (!symbolic_has_base(address))
        try_global(search, address, found);
    for (const struct term *term = address->terms; term < address->terms + address->count; term++) {
        if (!term_may_be_base(term) || !term->unknown->loaded_from || ++*loads > MAX_LOADS_FOLLOWED)
            continue;
        g_autoptr(GArray) holders = find_referents(search, term->unknown->loaded_from, loads);
        FOR_EACH_ELEMENT (holders, const struct referent, holder)
            try_pointer(search, *holder, term->unknown->alone, address, found);
    }
    return found;
}

static struct referent_search search_at(struct traced_function *function, uint64_t at)
{
    return (struct referent_search){function, at, debug_info_place(function->binary->debug_info, at).scope};
}

/* `result` is what a call returned. */
static GArray *find_holders(const struct referent_search *search, const struct symbolic *result)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct referent));
    FOR_EACH_ELEMENT (register_trace_result_stores(search->function->trace), const struct result_store,
                      store) {
        g_autoptr(GArray) holders =
            store->result == result ? find_referents(search, store->address, &(int){0}) : NULL;
        for (guint i = 0; holders && i < holders->len; i++)
            if (type_leads_elsewhere(&g_array_index(holders, struct referent, i).walk.type))
                add_referent(found, &g_array_index(holders, struct referent, i));
    }
    return found;
}

GArray *referents_of_address(struct traced_function *function, uint64_t at, const struct symbolic *address)
{
    struct referent_search search = search_at(function, at);
    GArray *found = find_referents(&search, address, &(int){0});
    for (const struct term *term = address->terms; term < address->terms + address->count; term++) {
        if (!term_may_be_base(term) || term->unknown->kind != UNKNOWN_RESULT)
            continue;
        g_autoptr(GArray) holders = find_holders(&search, term->unknown->alone);
        FOR_EACH_ELEMENT (holders, struct referent, holder) {
            holder->is_current = false;
            try_pointer(&search, *holder, term->unknown->alone, address, found);
        }
    }
    return found;
}

static void try_result(const struct referent_search *search, const struct referent *variable,
                       const struct variable_piece *piece, const struct symbolic *result, GArray *found)
{
    struct referent referent = *variable;
    referent.base = result;
    if (piece->value == result && (piece->is_in_memory || enter_piece(search, &referent, piece)))
        add_referent(found, &referent);
}

GArray *referents_of_result(struct traced_function *function, uint64_t at)
{
    struct referent_search search = search_at(function, at);
    if (!function->trace || !register_trace_seek(function->trace, at))
        return g_array_new(FALSE, FALSE, sizeof(struct referent));
    const struct symbolic *result = register_trace_result(function->trace);
    GArray *found = find_holders(&search, result);
    visit_pieces(&search, try_result, result, true, found);
    return found;
}
