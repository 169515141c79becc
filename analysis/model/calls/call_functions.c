/* Which function of a call tree an instruction counts for. */
#include "analysis/model/calls/call_builder.h"
#include "common/arrays.h"

#include <string.h>

#define WRAPPER_PREFIX "spot_wrap_"

static const char *const stand_in_names[] = {"(unknown)",        "(unknown calls)", "(unattributed)",
                                             "(spot)",           "(OpenMP wait)",   "(OpenMP idle)",
                                             "(OpenMP runtime)", "(other threads)"};

struct known_code {
    uint64_t code;
    struct call_function *function;
};

static struct call_function *function_of_place(struct call_tree *tree, struct named_place place)
{
    struct call_function *function = g_hash_table_lookup(tree->builder->functions, &place.function_id);
    if (function)
        return function;
    function = g_new(struct call_function, 1);
    *function = (struct call_function){
        .place = place, .calls = {.calls = NAN}, .callers = g_ptr_array_new(), .callees = g_ptr_array_new()};
    g_hash_table_insert(tree->builder->functions, &function->place.function_id, function);
    g_ptr_array_add(tree->functions, function);
    return function;
}

struct call_function *call_functions_stand_in(struct call_tree *tree, enum stand_in which)
{
    struct named_place place = {.function_id = which,
                                .function = stand_in_names[which],
                                .inlined = "",
                                .file = "",
                                .module = "",
                                .module_kind = MODULE_LIBRARY};
    struct call_function *function = function_of_place(tree, place);
    function->is_stand_in = true;
    return function;
}

static struct named_place function_place(const struct run *run, uint64_t code)
{
    struct named_place place = place_of_code(run, code);
    return FIND_ROW(run, functions, .function = place.function_id) ? place_of_function(run, place.function_id)
                                                                   : place;
}

static bool has_symbol(const struct run *run, uint64_t function)
{
    const struct functions_row *row = FIND_ROW(run, functions, .function = function);
    return row && *run_text(run, row->symbol);
}

struct call_function *call_functions_at(struct call_tree *tree, uint64_t code)
{
    struct known_code *known = g_hash_table_lookup(tree->builder->codes, &code);
    if (known)
        return known->function;
    struct named_place place = function_place(tree->builder->run, code);
    known = g_new(struct known_code, 1);
    known->code = code;
    if (!code_module(place.function_id))
        known->function = call_functions_stand_in(tree, STAND_IN_UNKNOWN_CODE);
    else if (place.module_kind == MODULE_SPOT)
        known->function = call_functions_stand_in(tree, STAND_IN_SPOT);
    else if (place.module_kind == MODULE_OPENMP && !has_symbol(tree->builder->run, place.function_id))
        known->function = call_functions_stand_in(tree, STAND_IN_OPENMP_RUNTIME);
    else
        known->function = function_of_place(tree, place);
    g_hash_table_add(tree->builder->codes, known);
    return known->function;
}

/* MPI libraries name each function twice, as MPI_Send and PMPI_Send. */
static bool is_called(const struct call_function *function, const char *name)
{
    const char *own = function->place.function;
    return strcmp(own + (g_ascii_strncasecmp(own, "PMPI_", strlen("PMPI_")) == 0), name) == 0;
}

/* libc and the loader reach a wrapper only to allocate. Otherwise they are running libspot's own handlers. */
static bool is_own_business(const struct named_place *site, const char *name)
{
    static const char *const allocators[] = {"malloc", "calloc", "realloc", "free", "memalign", NULL};
    return place_is_in_libc(site) && !g_strv_contains(allocators, name);
}

struct call_function *call_functions_callee(struct call_tree *tree, const struct calls_row *call)
{
    struct named_place site = function_place(tree->builder->run, call->site);
    struct named_place place = function_place(tree->builder->run, call->target);
    if (site.module_kind == MODULE_SPOT)
        return NULL;
    if (place.module_kind != MODULE_SPOT)
        return call_functions_at(tree, call->target);
    if (g_str_has_prefix(place.function, WRAPPER_PREFIX))
        place.function += strlen(WRAPPER_PREFIX);
    if (is_own_business(&site, place.function))
        return NULL;
    FOR_EACH_IN (tree->functions, struct call_function, function)
        if (function->place.module_kind != MODULE_PROGRAM && is_called(function, place.function))
            return function;
    place.module = place.file = "";
    place.line = 0;
    return function_of_place(tree, place);
}

const struct call_function *call_tree_function_at(const struct call_tree *tree, uint64_t code)
{
    const struct known_code *known = g_hash_table_lookup(tree->builder->codes, &code);
    return known ? known->function : NULL;
}
