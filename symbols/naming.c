#include "symbols/naming.h"

#include "symbols/binary/demangle.h"
#include "symbols/loops/loops.h"
#include "symbols/runtime_samples.h"

#include <inttypes.h>
#include <string.h>

#define NOTE_TOPIC "names"
/* A library without names gets a note from this share of the time. */
#define NOTED_SHARE 0.005

struct namer {
    GHashTable *binaries; /* by what identifies the file */
    GHashTable *loops;    /* by struct symbol */
    struct binary *nothing;
    char **folders;
};

/* One module of the run that is being named. */
struct module_naming {
    struct namer *namer;
    struct run *run;
    struct modules_row module;
    struct binary *binary;
};

static void close_binary(void *binary)
{
    binary_close(binary);
}

static void destroy_loops(void *loops)
{
    loops_destroy(loops);
}

struct namer *namer_create(const char *const *folders)
{
    struct namer *namer = g_new(struct namer, 1);
    namer->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, close_binary);
    namer->loops = g_hash_table_new_full(NULL, NULL, NULL, destroy_loops);
    namer->folders = folders ? g_strdupv((char **)folders) : g_new0(char *, 1);
    namer->nothing =
        binary_open(&(struct module_identity){"", "", 0, 0, (const char *const *)namer->folders}, LINES_NONE);
    return namer;
}

void namer_destroy(struct namer *namer)
{
    g_hash_table_destroy(namer->loops);
    g_hash_table_destroy(namer->binaries);
    binary_close(namer->nothing);
    g_strfreev(namer->folders);
    g_free(namer);
}

/* No view shows lines of spot or of the system's libraries, and reading them takes long. */
static enum wanted_lines lines_wanted_of(const struct modules_row *module)
{
    if (module->kind == MODULE_PROGRAM)
        return LINES_ALL;
    return module->kind == MODULE_SPOT ? LINES_NONE : LINES_EMBEDDED;
}

/* `run` holds the texts of `module`. */
static struct binary *binary_of(struct namer *namer, const struct run *run, const struct modules_row *module)
{
    struct module_identity identity = {run_text(run, module->path), run_text(run, module->build_id),
                                       module->file_bytes, module->modified_ns,
                                       (const char *const *)namer->folders};
    g_autofree char *key = g_strdup_printf("%s %" PRIu64 " %s", identity.build_id,
                                           *identity.build_id ? 0 : identity.modified_ns, identity.path);
    struct binary *binary = g_hash_table_lookup(namer->binaries, key);
    if (!binary) {
        binary = binary_open(&identity, lines_wanted_of(module));
        g_hash_table_insert(namer->binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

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

static uint64_t inlined_chain(struct run *run, const struct scope *scope)
{
    g_autoptr(GString) chain = g_string_new(NULL);
    for (; scope && scope->parent; scope = scope->parent) {
        g_autofree char *name = scope_name(scope);
        if (!outlined_suffix(name))
            g_string_prepend(g_string_prepend(chain, chain->len ? " > " : ""), name);
    }
    return run_add_text(run, chain->str);
}

static char *function_name(const struct symbol *function, const struct scope *scope, enum language language)
{
    if (scope && !strcmp(function->name, "MAIN__"))
        return scope_name(scope);
    return demangle(function->name, language, true);
}

static struct functions_row name_function(const struct module_naming *naming, const struct symbol *function)
{
    struct run *run = naming->run;
    struct functions_row row = {.function = code_at(naming, function->start)};
    const struct functions_row *known = run_find_row(run, TABLE_functions, &row);
    if (known)
        return *known;
    struct place place = debug_info_place(naming->binary->debug_info, function->start);
    while (place.scope && place.scope->parent)
        place = place_caller(place);
    struct position declared =
        place.scope ? debug_info_declaration(naming->binary->debug_info, place.scope) : place.position;
    if (!declared.line)
        declared = place.position;
    row.file = run_add_text(run, declared.file);
    row.line = declared.line;
    row.language = place.scope ? place.scope->language : language_of_symbol(function->name);
    row.bytes = function->end - function->start;
    row.symbol = run_add_text(run, function->name);
    row.is_outlined = outlined_suffix(function->name) != NULL;
    const struct symbol *outliner =
        row.is_outlined ? symbols_outliner(naming->binary->symbols, function) : NULL;
    struct functions_row parent = outliner ? name_function(naming, outliner) : (struct functions_row){0};
    row.parent = parent.function;
    if (!function->name)
        row.name = offset_name(naming, function->start);
    else if (outliner && *function->name == '.') /* clang before 17 leaves the parent's name out */
        row.name = take_text(run, g_strconcat(run_text(run, parent.name), function->name, NULL));
    else
        row.name = take_text(run, function_name(function, place.scope, row.language));
    run_add_row(run, TABLE_functions, &row);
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
    struct place shown = place_for_user(loop->place);
    row.parent = name_loop(naming, loop->parent, function);
    for (const struct loop *outer = loop; outer; outer = outer->parent)
        row.depth++;
    row.file = run_add_text(naming->run, shown.position.file);
    row.line = shown.position.line;
    row.last_line = shown.scope == loop->place.scope ? MAX(loop->last_line, row.line) : row.line;
    row.inlined = inlined_chain(naming->run, loop->place.scope);
    run_add_row(naming->run, TABLE_loops, &row);
    return row.loop;
}

static void add_inlined_frames(struct run *run, uint64_t code, struct place place, uint64_t function_name)
{
    for (bool inlined = place.scope && place.scope->parent; inlined && place.scope;
         place = place_caller(place))
        ADD_ROW(run, inlined_frames, .code = code, .depth = place.scope->depth,
                .name = place.scope->parent ? take_text(run, scope_name(place.scope)) : function_name,
                .file = run_add_text(run, place.position.file), .line = place.position.line);
}

static const struct loops *loops_of(const struct module_naming *naming, const struct symbol *function)
{
    struct loops *loops = g_hash_table_lookup(naming->namer->loops, function);
    if (!loops)
        g_hash_table_insert(naming->namer->loops, (void *)function,
                            loops = loops_find(naming->binary, function));
    return loops;
}

static void name_code(const struct module_naming *naming, uint64_t code)
{
    uint64_t address = code_offset(code);
    const struct symbol *symbol = symbols_function(naming->binary->symbols, address);
    if (symbol && symbol->owner)
        symbol = symbol->owner;
    struct functions_row function =
        name_function(naming, symbol ? symbol : &(struct symbol){.start = address, .end = address});
    struct place place = debug_info_place(naming->binary->debug_info, address), shown = place_for_user(place);
    const struct loop *repeater = NULL,
                      *loop = symbol ? loops_at(loops_of(naming, symbol), address, &repeater) : NULL;
    struct codes_row row = {.code = code,
                            .function = function.function,
                            .line = shown.position.line,
                            .language = function.language,
                            .in_system =
                                naming->module.kind != MODULE_PROGRAM || is_system_file(shown.position.file)};
    row.loop = name_loop(naming, loop, &function);
    row.repeating_loop = name_loop(naming, repeater, &function);
    row.file = run_add_text(naming->run, shown.position.file);
    row.inlined = inlined_chain(naming->run, place.scope);
    run_add_row(naming->run, TABLE_codes, &row);
    add_inlined_frames(naming->run, code, place, function.name);
}

static void name_global(const struct module_naming *naming, uint64_t code)
{
    const struct symbol *variable = symbols_variable(naming->binary->symbols, code_offset(code));
    if (!variable) {
        ADD_ROW(naming->run, globals, .code = code, .start = code,
                .name = offset_name(naming, code_offset(code)));
        return;
    }
    struct debug_info *info = naming->binary->debug_info;
    struct position position = info ? debug_info_variable(info, variable->start) : (struct position){0};
    ADD_ROW(naming->run, globals, .code = code, .start = code_at(naming, variable->start),
            .name = take_text(naming->run, demangle(variable->name, LANGUAGE_UNKNOWN, false)),
            .bytes = variable->end - variable->start, .file = run_add_text(naming->run, position.file),
            .line = position.line);
}

static bool is_of_other_module(uint64_t *row, void *module)
{
    return code_module(row[0]) != *(uint64_t *)module;
}

static bool is_other_module(uint64_t *row, void *module)
{
    return row[0] != *(uint64_t *)module;
}

static void forget_module(struct run *run, uint64_t module)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (table_schemas[table].policy.is_from_binary)
            run_filter_rows(run, table, is_of_other_module, &module);
    run_filter_rows(run, TABLE_named_modules, is_other_module, &module);
    run->named = false;
}

void names_keep_best(struct run *a, struct run *b)
{
    for (size_t i = ROW_COUNT(b, named_modules); i-- > 0;) {
        struct named_modules_row theirs = ROWS(b, named_modules)[i];
        const struct named_modules_row *ours = run_find_row(a, TABLE_named_modules, &theirs);
        if (ours && ours->naming != theirs.naming)
            forget_module(ours->naming < theirs.naming ? a : b, theirs.module);
    }
}

struct visit {
    struct namer *namer;
    struct run *run;
    const struct run *from;
};

static struct module_naming start_module(const struct visit *visit, uint32_t id)
{
    struct module_naming naming = {visit->namer, visit->run, {.module = id}, visit->namer->nothing};
    const struct modules_row *module = FIND_ROW(visit->from, modules, .module = id);
    if (!module)
        return naming;
    naming.module = *module;
    naming.module.path = run_add_text(visit->run, run_text(visit->from, module->path));
    struct binary *binary = binary_of(visit->namer, visit->from, module);
    /* Names from a poorer copy of the binary would not fit those that the run has. */
    const struct named_modules_row *named =
        ADD_ROW(visit->run, named_modules, .module = id, .naming = binary->naming,
                .debug_data = binary->debug_data, .holds_openmp = binary->holds_openmp);
    if (named->naming == binary->naming)
        naming.binary = binary;
    return naming;
}

static void name_address(const struct visit *visit, uint64_t code, bool is_data)
{
    if (run_find_row(visit->run, is_data ? TABLE_globals : TABLE_codes, &code))
        return;
    struct module_naming naming = start_module(visit, code_module(code));
    if (is_data)
        name_global(&naming, code);
    else
        name_code(&naming, code);
}

static void name_cell(uint64_t code, G_GNUC_UNUSED enum table_id table, const struct column_schema *column,
                      void *visit)
{
    name_address(visit, code, column->policy.is_data);
}

static void forget_poorer_names(struct namer *namer, struct run *run, const struct run *from)
{
    for (size_t i = ROW_COUNT(run, named_modules); i-- > 0;) {
        struct named_modules_row named = ROWS(run, named_modules)[i];
        const struct modules_row *module =
            named.naming < NAMING_LINES ? FIND_ROW(from, modules, .module = named.module) : NULL;
        if (module && binary_of(namer, from, module)->naming > named.naming)
            forget_module(run, named.module);
    }
}

void namer_name_samples(struct namer *namer, struct run *run, const struct run *from)
{
    forget_poorer_names(namer, run, from);
    FOR_EACH_ROW (from, samples, sample)
        if (sample->code)
            name_address(&(struct visit){namer, run, from}, sample->code, false);
    FOR_EACH_ROW (from, mpi_calls, call)
        if (call->site)
            name_address(&(struct visit){namer, run, from}, call->site, false);
}

static bool is_on_other_topic(uint64_t *row, G_GNUC_UNUSED void *data)
{
    return ((struct notes_row *)row)->topic != text_id(NOTE_TOPIC, strlen(NOTE_TOPIC));
}

/* Login nodes often have other builds of the system's libraries, most of which no report would show. */
static bool is_worth_a_note(const struct run *run, const struct modules_row *module)
{
    if (module->kind == MODULE_SPOT)
        return false;
    double all_ns = 0, own_ns = 0;
    FOR_EACH_ROW (run, samples, sample) {
        all_ns += (double)sample->time_ns;
        own_ns += code_module(sample->code) == module->module ? (double)sample->time_ns : 0;
    }
    return module->is_main || own_ns >= NOTED_SHARE * all_ns;
}

static void note_unnamed_modules(struct run *run)
{
    run_filter_rows(run, TABLE_notes, is_on_other_topic, NULL);
    FOR_EACH_ROW (run, named_modules, named) {
        const struct modules_row *module = FIND_ROW(run, modules, .module = named->module);
        const char *path = module ? run_text(run, module->path) : "";
        if (named->naming >= NAMING_SYMBOLS || *path != '/' || !is_worth_a_note(run, module))
            continue;
        const char *cause =
            named->naming == NAMING_REBUILT ? "has been rebuilt or replaced since the run" : "was not found";
        ADD_ROW(run, notes, .topic = run_add_text(run, NOTE_TOPIC),
                .message =
                    take_text(run, g_strdup_printf("%s %s, so its code has no names, lines or loops; "
                                                   "spot-merge --search DIR looks for the build that ran",
                                                   path, cause)));
    }
}

void namer_name_run(struct namer *namer, struct run *run)
{
    forget_poorer_names(namer, run, run);
    /* The names hold code ids too: entries of functions and heads of loops. */
    size_t before;
    do {
        before = ROW_COUNT(run, codes);
        run_visit_cells(run, TYPE_CODE, name_cell, &(struct visit){namer, run, run});
    } while (ROW_COUNT(run, codes) != before);
    runtime_samples_mark(run);
    note_unnamed_modules(run);
    run->named = true;
}

const struct source_file *namer_find_source(struct namer *namer, const struct run *run, uint64_t code,
                                            const char *file)
{
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(code));
    if (!module)
        return NULL;
    struct binary *binary = binary_of(namer, run, module);
    struct place place = debug_info_place(binary->debug_info, code_offset(code));
    while (place.scope && g_strcmp0(place.position.file, file) != 0)
        place = place_caller(place);
    return g_strcmp0(place.position.file, file)
               ? NULL
               : source_files_find(binary->sources, code_offset(code), place.position.file);
}
