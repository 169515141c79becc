#include "symbols/variables/traced_function.h"

#include "symbols/binary/declarations.h"

#include <dwarf.h>
#include <string.h>

static GArray *new_pieces(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct variable_piece));
}

static void clear_variable(void *data)
{
    struct local_variable *variable = data;
    g_clear_pointer(&variable->elsewhere, g_array_unref);
    g_clear_pointer(&variable->current, g_array_unref);
}

static GArray *collect_variables(Dwarf_Die scope, bool with_inlined)
{
    g_autoptr(GArray) declared = declarations_of_locals(scope, with_inlined);
    GArray *variables = g_array_new(FALSE, FALSE, sizeof(struct local_variable));
    g_array_set_clear_func(variables, clear_variable);
    FOR_EACH_ELEMENT (declared, struct local_declaration, local) {
        struct local_variable variable = {local->entry, local->block, type_of_entry(&local->entry), .at = 0};
        if (!type_is_compound(&variable.type) ||
            !dwarf_attr(&local->entry, DW_AT_location, &variable.location))
            continue;
        unsigned form = dwarf_whatform(&variable.location);
        variable.stays = form == DW_FORM_exprloc || form == DW_FORM_block1;
        g_array_append_val(variables, variable);
    }
    return variables;
}

/* A pointer that lies in a spill slot is known by what was put there. */
static void evaluate(const struct location_context *context, struct local_variable *variable,
                     const Dwarf_Op *operations, size_t count, uint64_t at, GArray *pieces)
{
    guint first = pieces->len;
    locations_evaluate(context, &variable->location, operations, count, at, pieces);
    for (guint i = first, end = pieces->len; i < end; i++) {
        struct variable_piece piece = g_array_index(pieces, struct variable_piece, i);
        if (piece.is_in_memory && symbolic_is_in_frame(piece.value) &&
            (piece.bytes || type_leads_elsewhere(&variable->type))) {
            piece.value = register_trace_load(context->trace, piece.value);
            piece.is_in_memory = false;
            g_array_append_val(pieces, piece);
        }
    }
}

GArray *local_variable_pieces(struct traced_function *function, struct local_variable *variable, uint64_t at)
{
    struct location_context context = {function->trace, function->pool, function->frame_base};
    GArray *pieces = new_pieces();
    Dwarf_Addr base, start, end;
    Dwarf_Op *operations;
    size_t count;
    if (variable->stays) {
        if (at ? dwarf_haspc(&variable->block, at) != 1
               : dwarf_ranges(&variable->block, 0, &base, &start, &end) <= 0)
            return pieces;
        if (dwarf_getlocation(&variable->location, &operations, &count) == 0)
            evaluate(&context, variable, operations, count,
                     at ? at : MAX(start, register_trace_body(function->trace)), pieces);
        return pieces;
    }
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&variable->location, next, &base, &start, &end,
                                                        &operations, &count)) > 0;) {
        if (!at || (start <= at && at < end))
            evaluate(&context, variable, operations, count, at ? at : start, pieces);
        if (!at && start < end)
            evaluate(&context, variable, operations, count, end - 1, pieces);
    }
    return pieces;
}

static void find_homes(struct traced_function *function, Dwarf_Die entry)
{
    g_autoptr(GArray) variables = collect_variables(entry, true);
    FOR_EACH_ELEMENT (variables, struct local_variable, variable) {
        g_autoptr(GArray) pieces =
            variable->stays ? local_variable_pieces(function, variable, 0) : new_pieces();
        FOR_EACH_ELEMENT (pieces, const struct variable_piece, piece)
            if (piece->is_in_memory && !piece->bytes && piece->value->count == 1 &&
                symbolic_is_in_frame(piece->value))
                g_array_append_vals(function->homes,
                                    &(struct frame_home){piece->value, type_room_bytes(&variable->type)}, 1);
    }
}

struct traced_function *traced_function_create(struct binary *binary, const struct symbol *symbol)
{
    struct traced_function *function = g_new(struct traced_function, 1);
    *function = (struct traced_function){
        binary, symbol, symbolic_pool_create(), .homes = g_array_new(FALSE, FALSE, sizeof(struct frame_home)),
        .variables = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
    const struct debug_scope *scope = debug_info_place(binary->debug_info, symbol->start).scope;
    while (scope && scope->parent)
        scope = scope->parent;
    function->trace = scope ? register_trace_create(binary, symbol, function->pool) : NULL;
    if (function->trace) {
        Dwarf_Die entry = scope->die;
        dwarf_attr(&entry, DW_AT_frame_base, &function->frame_base);
        find_homes(function, entry);
        register_trace_follow_spills(function->trace, function->homes);
    }
    return function;
}

void traced_function_destroy(struct traced_function *function)
{
    g_clear_pointer(&function->trace, register_trace_destroy);
    g_hash_table_destroy(function->variables);
    g_array_unref(function->homes);
    symbolic_pool_destroy(function->pool);
    g_free(function);
}

bool referent_start(struct referent *referent, Dwarf_Die *entry, enum language language)
{
    const char *name = dwarf_diename(entry);
    referent->walk = (struct type_walk){
        .path.language = language, .sure_parts = MAX_PATH_PARTS, .type = type_of_entry(entry)};
    referent->is_member =
        name && language == LANGUAGE_CXX && (!strcmp(name, "this") || !strcmp(name, "__closure"));
    if (!name || referent->is_member)
        return referent->is_member;
    /* gfortran calls the data of an assumed-shape array a.0. */
    bool is_array_data = language == LANGUAGE_FORTRAN && g_str_has_suffix(name, ".0");
    g_autofree char *written = g_strndup(name, strlen(name) - (is_array_data ? 2 : 0));
    return *written && !strpbrk(written, ".<") && !g_str_has_prefix(written, "__") &&
           data_path_append(&referent->walk.path, written);
}

GArray *traced_function_variables(struct traced_function *function, const struct debug_scope *scope)
{
    GArray *variables = g_hash_table_lookup(function->variables, scope);
    if (variables)
        return variables;
    g_hash_table_insert(function->variables, (void *)scope, variables = collect_variables(scope->die, false));
    for (guint i = variables->len; i-- > 0;) {
        struct local_variable *variable = &g_array_index(variables, struct local_variable, i);
        variable->start = (struct referent){.scope = scope, .is_current = true};
        if (!referent_start(&variable->start, &variable->entry, scope->language))
            g_array_remove_index(variables, i);
    }
    return variables;
}
