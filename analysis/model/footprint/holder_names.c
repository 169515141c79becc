#include "analysis/model/footprint/holder_names.h"

#include "analysis/base/slots.h"
#include "analysis/model/calls/allocation_sites.h"

#include <string.h>

static const struct {
    const char *kind, *object;
} holder_words[HOLDER_COUNT] = {
    [HOLDER_NONE] = {"allocation", "other allocations"},
    [HOLDER_ALLOCATION] = {"allocation", "other allocations"},
    [HOLDER_MAPPING] = {"mapping", "other mappings"},
    [HOLDER_FILE_MAPPING] = {"shared mapping", "other shared mappings"},
    [HOLDER_GLOBAL] = {"global", "other globals"},
    [HOLDER_DATA_GLOBAL] = {"global", "other globals"},
    [HOLDER_STACKS] = {"stacks", "stacks"},
    [HOLDER_MPI] = {"mpi", "MPI's own"},
    [HOLDER_OPENMP] = {"openmp", "OpenMP's own"},
    [HOLDER_CODE] = {"code", "code and mapped files"},
    [HOLDER_SHARED] = {"shared", "shared memory"},
    [HOLDER_SPOT] = {"spot", "spot's own"},
};

const char *holder_kind_name(enum holder holder)
{
    return holder_words[holder].kind;
}

bool holder_is_data(enum holder holder)
{
    return holder <= HOLDER_STACKS;
}

struct holder_names {
    const struct run *run;
    GStringChunk *texts;
    GHashTable *by_key, *by_words;
    GRegex *library_symbol, *allocator_name;
};

static void *create_names(struct report *report)
{
    struct holder_names *names = g_new(struct holder_names, 1);
    *names = (struct holder_names){
        .run = report->run,
        .texts = g_string_chunk_new(1024),
        .by_key = slots_create(),
        .by_words = slots_create(),
        .library_symbol = g_regex_new("^_Z(n[wa]|N?K?S[at]|N?K?9__gnu_cxx)", G_REGEX_RAW, 0, NULL),
        .allocator_name = g_regex_new("(alloc|alloc_aligned|memalign)[a-z0-9]?_?$|(^|::)_*allocate$",
                                      G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL)};
    return names;
}

static void destroy_names(void *data)
{
    struct holder_names *names = data;
    g_string_chunk_free(names->texts);
    g_hash_table_destroy(names->by_key);
    g_hash_table_destroy(names->by_words);
    g_regex_unref(names->library_symbol);
    g_regex_unref(names->allocator_name);
    g_free(names);
}

/* Equal texts get one address. */
static const char *keep_text(struct holder_names *names, char *text)
{
    const char *kept = g_string_chunk_insert_const(names->texts, text);
    g_free(text);
    return kept;
}

/* Where no debug data tells that a function only gets memory for its caller, its symbol may: that of an
 * allocator, of operator new, or of the C++ library's templates. */
static bool allocates_for_caller(const struct holder_names *names, uint64_t code)
{
    const char *symbol = run_symbol_at(names->run, code);
    if (g_regex_match(names->library_symbol, symbol, 0, NULL))
        return true;
    g_autofree char *name = *symbol ? function_describe_briefly(names->run, code) : NULL;
    return name && g_regex_match(names->allocator_name, name, 0, NULL);
}

static struct allocation_site find_site(const struct holder_names *names, uint64_t path)
{
    const struct run *run = names->run;
    struct allocation_site site = allocation_site_locate(run, path);
    while (site.code && !site.variable && allocates_for_caller(names, site.code)) {
        struct allocation_site above = allocation_site_locate(run, site.path);
        if (!above.code)
            break;
        site = above;
    }
    return site;
}

/* The library that wants the memory, with its function if that has a name; NULL if the program does. */
static char *describe_library(const struct holder_names *names, uint64_t path)
{
    const struct run *run = names->run;
    const char *module = NULL;
    for (const struct paths_row *call; path && (call = FIND_ROW(run, paths, .path = path));
         path = call->parent) {
        struct named_place place = place_of_code(run, call->code);
        if (!call->code || place_is_in_libc(&place) || allocates_for_caller(names, call->code))
            continue;
        if (place.module_kind == MODULE_PROGRAM || (module && strcmp(module, place.module) != 0))
            break;
        module = place.module;
        if (*run_symbol_at(run, call->code)) {
            g_autofree char *function = function_describe_briefly(run, call->code);
            return g_strdup_printf("%s of %s", function, module);
        }
    }
    return g_strdup(module);
}

/* Returns the name of the variable, or NULL and in `*description` what else there is to say. */
static const char *name_allocation(const struct holder_names *names, uint64_t path, struct holder_name *name,
                                   char **description)
{
    const struct run *run = names->run;
    struct allocation_site site = find_site(names, path);
    name->code = site.code;
    name->path = site.path;
    name->file = site.file;
    name->line = site.line;
    name->function = site.code ? place_of_code(run, site.code).function : "";
    const char *what = holder_kind_name(name->holder);
    g_autofree char *library = describe_library(names, path);
    g_autofree char *function = site.code ? function_describe_briefly(run, site.code) : NULL;
    if (library || (function && !site.line))
        *description = g_strdup_printf("%s in %s", what, library ? library : function);
    else if (site.line)
        *description = g_strdup_printf("%s at %s:%u", what, without_folders(site.file), site.line);
    return site.variable;
}

static const char *name_global(const struct run *run, uint64_t address, struct holder_name *name)
{
    const struct globals_row *global = FIND_ROW(run, globals, .code = address);
    if (!global || !global->name)
        return NULL;
    name->file = run_text(run, global->file);
    name->line = (unsigned)global->line;
    return run_text(run, global->name);
}

static struct holder_name find_name(struct holder_names *names, struct memory_holders_key key)
{
    const struct run *run = names->run;
    struct holder_name name = {.holder = key.holder < HOLDER_COUNT ? (enum holder)key.holder : HOLDER_NONE,
                               .function = "",
                               .file = ""};
    g_autofree char *description = NULL;
    const char *variable = key.path      ? name_allocation(names, key.path, &name, &description)
                           : key.address ? name_global(run, key.address, &name)
                                         : NULL;
    variable = *run_text(run, key.label) ? run_text(run, key.label) : variable;
    const char *object = variable ? variable : description ? description : holder_words[name.holder].object;
    name.object = keep_text(names, g_strdup(object));
    name.file = keep_text(names, g_strdup(name.file));
    g_autofree char *place = name.line && (variable || !strstr(object, " at "))
                                 ? g_strdup_printf(" (%s:%u)", without_folders(name.file), name.line)
                                 : g_strdup("");
    name.phrase = keep_text(names, g_strdup_printf(variable      ? "`%s`%s"
                                                   : description ? "the %s%s"
                                                                 : "%s%s",
                                                   object, place));
    return name;
}

const struct holder_name *holder_name_of(struct report *report, struct memory_holders_key key)
{
    static const struct model_kind kind = {create_names, destroy_names};
    struct holder_names *names = report_model(report, &kind);
    struct holder_name **known =
        SLOT(names->by_key, struct holder_name *, key.holder, key.path, key.label, key.address);
    if (*known)
        return *known;
    struct holder_name name = find_name(names, key);
    *known = SLOT(names->by_words, struct holder_name,
                  name.holder == HOLDER_NONE ? HOLDER_ALLOCATION : name.holder, (uintptr_t)name.object,
                  (uintptr_t)name.file, name.line, key.address);
    if (!(*known)->object)
        **known = name;
    return *known;
}
