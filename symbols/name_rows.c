#include "symbols/name_rows.h"

#include "symbols/binary/declarations.h"
#include "symbols/binary/producer.h"
#include "symbols/binary/scope_names.h"
#include "symbols/binary/symbol_name.h"
#include "symbols/loops/loops.h"
#include "symbols/outliner.h"

#include <inttypes.h>
#include <string.h>

static uint64_t take_text(struct run *run, char *text)
{
    uint64_t id = run_add_text(run, text);
    g_free(text);
    return id;
}

static uint64_t code_at(const struct module_naming *naming, uint64_t address)
{
    return code_id((uint32_t)naming->module.module, (uint32_t)address);
}

static uint64_t offset_name(const struct module_naming *naming, uint64_t address)
{
    const char *path = run_text(naming->run, naming->module.path);
    g_autofree char *name = g_path_get_basename(*path ? path : "unknown");
    return take_text(naming->run, g_strdup_printf("%s+0x%" PRIx64, name, address));
}

static uint64_t inlined_chain(const struct module_naming *naming, const struct debug_scope *scope)
{
    g_autoptr(GString) chain = g_string_new(NULL);
    for (; scope && scope->parent; scope = scope->parent) {
        g_autofree char *name = scope_name(naming->binary->debug_info, scope);
        if (!symbol_name_outlined_suffix(name))
            g_string_prepend(g_string_prepend(chain, chain->len ? " > " : ""), name);
    }
    return run_add_text(naming->run, chain->str);
}

static char *function_name(const struct module_naming *naming, const struct symbol *function,
                           const struct debug_scope *scope, enum language language)
{
    if (scope && !strcmp(function->name, "MAIN__"))
        return scope_name(naming->binary->debug_info, scope);
    return symbol_name_demangle(function->name, language, true);
}

static void add_build(struct run *run, uint64_t function, const struct debug_scope *scope)
{
    struct producer producer = producer_of_function(scope);
    if (producer.compiler)
        ADD_ROW(run, builds, .function = function, .compiler = run_add_text(run, producer.compiler),
                .flags = run_add_text(run, producer.flags), .has_flags = producer.has_flags,
                .is_optimized = producer.is_optimized, .is_unoptimized = producer.is_unoptimized);
    producer_clear(&producer);
}

static struct functions_row name_function(const struct module_naming *naming, const struct symbol *function)
{
    struct run *run = naming->run;
    struct functions_row row = {.function = code_at(naming, function->start)};
    const struct functions_row *known = run_find_row(run, TABLE_functions, &row);
    if (known)
        return *known;
    struct source_place place = debug_info_place(naming->binary->debug_info, function->start);
    while (place.scope && place.scope->parent)
        place = place_caller(place);
    struct position declared =
        place.scope ? debug_info_declared_at(naming->binary->debug_info, place.scope->die) : place.position;
    if (!declared.line)
        declared = place.position;
    row.file = run_add_text(run, declared.file);
    row.line = declared.line;
    row.language = place.scope ? place.scope->language : symbol_name_language(function->name);
    row.bytes = function->end - function->start;
    row.symbol = run_add_text(run, function->name);
    row.is_outlined = symbol_name_outlined_suffix(function->name) != NULL;
    const struct symbol *outliner = row.is_outlined ? outliner_find(naming->binary, function) : NULL;
    struct functions_row parent = outliner ? name_function(naming, outliner) : (struct functions_row){0};
    row.parent = parent.function;
    if (!function->name)
        row.name = offset_name(naming, function->start);
    else if (outliner && *function->name == '.') /* clang before 17 leaves the parent's name out */
        row.name = take_text(run, g_strconcat(run_text(run, parent.name), function->name, NULL));
    else
        row.name = take_text(run, function_name(naming, function, place.scope, row.language));
    run_add_row(run, TABLE_functions, &row);
    if (place.scope)
        add_build(run, row.function, place.scope);
    return row;
}

static uint64_t name_loop(const struct module_naming *naming, const struct loop *loop,
                          const struct functions_row *function)
{
    if (!loop)
        return 0;
    struct loops_row row = {.loop = code_at(naming, loop->head),
                            .function = function->function,
                            .language = function->language,
                            .copies = loop->copies,
                            .inner_loops = loop->inner_loops};
    if (run_find_row(naming->run, TABLE_loops, &row))
        return row.loop;
    struct source_place shown = place_for_user(loop->place);
    row.parent = name_loop(naming, loop->parent, function);
    for (const struct loop *outer = loop; outer; outer = outer->parent)
        row.depth++;
    row.file = run_add_text(naming->run, shown.position.file);
    row.line = shown.position.line;
    row.last_line = shown.scope == loop->place.scope ? MAX(loop->last_line, row.line) : row.line;
    row.inlined = inlined_chain(naming, loop->place.scope);
    run_add_row(naming->run, TABLE_loops, &row);
    return row.loop;
}

static void add_inlined_frames(const struct module_naming *naming, uint64_t code, struct source_place place,
                               uint64_t function_name)
{
    struct run *run = naming->run;
    struct debug_info *info = naming->binary->debug_info;
    for (bool inlined = place.scope && place.scope->parent; inlined && place.scope;
         place = place_caller(place))
        ADD_ROW(run, inlined_frames, .code = code, .depth = place.scope->depth,
                .name = place.scope->parent ? take_text(run, scope_name(info, place.scope)) : function_name,
                .file = run_add_text(run, place.position.file), .line = place.position.line,
                .first_line = scope_first_line(info, place.scope));
}

void name_rows_add_code(const struct module_naming *naming, uint64_t code)
{
    uint64_t address = code_offset(code);
    const struct symbol *symbol = symbol_table_function(naming->binary->symbols, address);
    if (symbol && symbol->owner)
        symbol = symbol->owner;
    struct functions_row function =
        name_function(naming, symbol ? symbol : &(struct symbol){.start = address, .end = address});
    struct source_place place = debug_info_place(naming->binary->debug_info, address),
                        shown = place_for_user(place);
    const struct loop *repeater = NULL,
                      *loop = symbol ? loops_at(namer_loops(naming->namer, naming->binary, symbol), address,
                                                &repeater)
                                     : NULL;
    struct codes_row row = {.code = code,
                            .function = function.function,
                            .line = shown.position.line,
                            .language = function.language,
                            .in_system = naming->module.kind != MODULE_PROGRAM ||
                                         source_path_is_system(shown.position.file)};
    row.loop = name_loop(naming, loop, &function);
    row.repeating_loop = name_loop(naming, repeater, &function);
    row.file = run_add_text(naming->run, shown.position.file);
    row.inlined = inlined_chain(naming, place.scope);
    run_add_row(naming->run, TABLE_codes, &row);
    add_inlined_frames(naming, code, place, function.name);
}

void name_rows_add_global(const struct module_naming *naming, uint64_t code)
{
    const struct symbol *variable = symbol_table_variable(naming->binary->symbols, code_offset(code));
    if (!variable) {
        ADD_ROW(naming->run, globals, .code = code, .start = code,
                .name = offset_name(naming, code_offset(code)));
        return;
    }
    struct position position = declarations_of_variable(naming->binary->debug_info, variable->start);
    ADD_ROW(naming->run, globals, .code = code, .start = code_at(naming, variable->start),
            .name = take_text(naming->run, symbol_name_demangle(variable->name, LANGUAGE_UNKNOWN, false)),
            .bytes = variable->end - variable->start, .file = run_add_text(naming->run, position.file),
            .line = position.line);
}
