/* What people call a data object. */
#include "analysis/model/cache/memory_parts.h"
#include "analysis/model/run/names.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define FUNCTION_COLUMNS_IN_NAME 24

uint64_t program_call_on_path(const struct run *run, uint64_t path)
{
    uint64_t in_system = 0;
    for (const struct paths_row *row; path && (row = FIND_ROW(run, paths, .path = path));
         path = row->parent) {
        const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(row->code));
        const struct codes_row *code = FIND_ROW(run, codes, .code = row->code);
        if (!module || module->kind != MODULE_PROGRAM)
            continue;
        if (!code || !code->in_system)
            return row->code;
        in_system = in_system ? in_system : row->code;
    }
    return in_system;
}

static char *describe_call(const struct run *run, uint64_t code)
{
    struct named_place place = place_of_code(run, code);
    if (*place.file && place.line) {
        g_autofree char *file = g_path_get_basename(place.file);
        return g_strdup_printf("%s:%u", file, (unsigned)place.line);
    }
    g_autofree char *function = words_function(place.function, FUNCTION_COLUMNS_IN_NAME);
    if (strstr(function, "+0x") || code <= place.function_id)
        return g_steal_pointer(&function);
    return g_strdup_printf("%s+0x%x", function, (unsigned)(code - place.function_id));
}

static void name_allocation(const struct run *run, struct data_object *object, uint64_t path)
{
    const char *what = object->kind == OBJECT_MAPPING ? "mapping" : "allocation";
    uint64_t call = program_call_on_path(run, path);
    if (!call) {
        object->name = g_strdup_printf("%s in a library", what);
        return;
    }
    object->site = code_place_of(run, call);
    g_autofree char *where = describe_call(run, call);
    object->name = g_strdup_printf("%s %s %s", what, object->site.line ? "at" : "in", where);
}

/* The program's call of the function that made this call; 0 if none. */
static uint64_t call_above(const struct run *run, uint64_t path, uint64_t call)
{
    for (const struct paths_row *row; path && (row = FIND_ROW(run, paths, .path = path)); path = row->parent)
        if (row->code == call)
            return program_call_on_path(run, row->parent);
    return 0;
}

/* Arrays that all come from one helper function are told apart by where that was called. */
static void name_by_caller(const struct run *run, struct data_object *object, uint64_t path)
{
    uint64_t above = call_above(run, path, object->site.code);
    FOR_EACH_ROW (run, objects, other) {
        if (above && other->path && program_call_on_path(run, other->path) == object->site.code &&
            call_above(run, other->path, object->site.code) != above) {
            g_autofree char *where = describe_call(run, above), *name = object->name;
            /* Without lines, the helper's name would only crowd out the caller's. */
            object->name = object->site.line ? g_strdup_printf("%s from %s", name, where)
                                             : g_strdup_printf("allocation in %s", where);
            return;
        }
    }
}

static void name_global(const struct run *run, struct data_object *object, uint64_t address)
{
    const struct globals_row *global = FIND_ROW(run, globals, .code = address);
    object->name = g_strdup(global && global->name ? run_text(run, global->name) : "a global");
    if (global) {
        object->site.file = run_text(run, global->file);
        object->site.line = (unsigned)global->line;
    }
}

static void name_object(const struct run *run, struct data_object *object, const struct objects_row *row)
{
    if (object->kind == OBJECT_STACK) {
        object->name = g_strdup("stack");
    } else if (!row || object->kind == OBJECT_OTHER) {
        object->name = g_strdup(object->id ? "unnamed data" : "small allocations");
    } else if (object->kind == OBJECT_GLOBAL) {
        name_global(run, object, row->address);
    } else if (object->kind == OBJECT_MODULE_DATA) {
        object->name =
            g_strconcat("data of ", place_of_function(run, code_id((uint32_t)row->module, 0)).module, NULL);
    } else {
        name_allocation(run, object, row->path);
        name_by_caller(run, object, row->path);
        if (*run_text(run, row->label)) {
            g_free(object->name);
            object->name = g_strdup(run_text(run, row->label));
        }
    }
}

struct data_object *memory_need_object(struct memory *memory, uint64_t id)
{
    struct data_object *object = g_hash_table_lookup(memory->index->objects, &id);
    if (object)
        return object;
    const struct run *run = memory->index->report->run;
    const struct objects_row *row = id ? FIND_ROW(run, objects, .object = id) : NULL;
    object = g_new(struct data_object, 1);
    *object = (struct data_object){
        .id = id,
        .kind = row && row->kind <= OBJECT_MAPPING ? (enum object_kind)row->kind : OBJECT_OTHER,
        .site = {.function = "", .inlined = "", .file = ""},
        .bytes = row && row->bytes ? (double)row->bytes : NAN,
        .live_bytes = row && row->live_bytes ? (double)row->live_bytes : NAN,
        .copies = 1,
        .groups = g_ptr_array_new(),
    };
    if (id == STACK_OBJECT)
        object->kind = OBJECT_STACK;
    name_object(run, object, row);
    g_hash_table_insert(memory->index->objects, &object->id, object);
    g_ptr_array_add(memory->objects, object);
    return object;
}

static int compare_sizes(const void *left, const void *right)
{
    const struct data_object *a = left, *b = right;
    int order = compare_falling(or_else(a->live_bytes, 0), or_else(b->live_bytes, 0));
    return order ? order : compare_integers(a->id, b->id);
}

void memory_number_namesakes(struct memory *memory)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    sort_items(memory->objects, compare_sizes);
    FOR_EACH_IN (memory->objects, struct data_object, object) {
        g_autofree char *name = NULL;
        unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(counts, object->name)) + 1;
        g_hash_table_insert(counts, object->name, GUINT_TO_POINTER(number)); /* keeps the first one's text */
        if (number > 1) {
            name = object->name;
            object->name = g_strdup_printf("%s #%u", name, number);
        }
    }
}

void data_object_destroy(void *data)
{
    struct data_object *object = data;
    g_free(object->name);
    g_ptr_array_unref(object->groups);
    g_free(object);
}
