#include "symbols/variable_rows.h"

#include "symbols/hot_code.h"
#include "symbols/variables/name_finder.h"

#include <string.h>

/* Of the functions that hand an allocation on to each other. */
#define MAX_WRAPPERS 8
#define SEVERAL_OBJECTS UINT64_MAX

/* A name costs time to find, and a lesser holder of memory does without. */
#define NAMED_HOLDER_BYTES 32768

struct variable_pass {
    struct namer *namer;
    struct run *run;
    struct name_finder *finder;
    GHashTable *seen_at; /* code to the address of data; or SEVERAL_OBJECTS */
    GArray *calls;       /* struct allocating_call, of the next round */
};

struct allocating_call {
    uint64_t code, parent;
    bool returns_it;
};

/* NULL unless it is the program's own, and has debug data. */
static struct binary *binary_of(const struct variable_pass *pass, uint64_t code)
{
    const struct modules_row *module = FIND_ROW(pass->run, modules, .module = code_module(code));
    struct binary *binary =
        module && module->kind == MODULE_PROGRAM ? namer_binary(pass->namer, pass->run, module) : NULL;
    return binary && binary->debug_info && binary->file.elf ? binary : NULL;
}

static void note_globals(const struct variable_pass *pass)
{
    FOR_EACH_ROW (pass->run, patterns, pattern) {
        const struct objects_row *object = FIND_ROW(pass->run, objects, .object = pattern->object);
        bool is_own = object && object->kind == OBJECT_GLOBAL &&
                      code_module(object->address) == code_module(pattern->code);
        uint64_t known =
            GPOINTER_TO_SIZE(g_hash_table_lookup(pass->seen_at, GSIZE_TO_POINTER(pattern->code)));
        uint64_t start = is_own ? code_offset(object->address) : 0;
        if (!is_own || (known && known - start >= object->bytes))
            known = SEVERAL_OBJECTS;
        else if (pattern->first_offset)
            known = start + pattern->first_offset - 1;
        g_hash_table_insert(pass->seen_at, GSIZE_TO_POINTER(pattern->code), GSIZE_TO_POINTER(known));
    }
}

static void add_access(const struct variable_pass *pass, uint64_t code)
{
    struct run *run = pass->run;
    struct binary *binary = binary_of(pass, code);
    struct access_names_row *known = FIND_ROW(run, access_names, .code = code);
    if (!binary || (known && known->text))
        return;
    uint64_t seen_at = GPOINTER_TO_SIZE(g_hash_table_lookup(pass->seen_at, GSIZE_TO_POINTER(code)));
    g_autoptr(GArray) fields = g_array_new(FALSE, FALSE, sizeof(struct record_field));
    struct found_access found = find_access_name(pass->finder, binary, code_offset(code),
                                                 seen_at == SEVERAL_OBJECTS ? 0 : seen_at, fields);
    if (known && found.text) {
        known->name = run_add_text(run, found.name);
        known->text = run_add_text(run, found.text);
    }
    if (known || (!found.name && !found.record))
        return;
    ADD_ROW(run, access_names, .code = code, .name = run_add_text(run, found.name),
            .text = run_add_text(run, found.text), .record = run_add_text(run, found.record),
            .record_bytes = found.record_bytes);
    FOR_EACH_ELEMENT (fields, const struct record_field, field)
        if (found.record)
            ADD_ROW(run, access_fields, .code = code, .offset = field->offset,
                    .name = run_add_text(run, field->name), .bytes = field->bytes);
}

static void add_loop_index(const struct variable_pass *pass, const struct loops_row *row)
{
    struct binary *binary = binary_of(pass, row->loop);
    const struct symbol *function =
        binary ? symbol_table_function(binary->symbols, code_offset(row->function)) : NULL;
    if (!function || FIND_ROW(pass->run, loop_indices, .loop = row->loop))
        return;
    const struct loop *repeater,
        *loop = loops_at(namer_loops(pass->namer, binary, function), code_offset(row->loop), &repeater);
    while (loop && loop->head != code_offset(row->loop))
        loop = loop->parent;
    const char *name = loop ? find_loop_index(pass->finder, binary, loop) : NULL;
    if (name)
        ADD_ROW(pass->run, loop_indices, .loop = row->loop, .name = run_add_text(pass->run, name));
}

/* For the sorts below, whose elements start with a code. */
static int compare_codes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void name_hot_code(const struct variable_pass *pass)
{
    struct hot_code *hot = hot_code_find(pass->run);
    g_autoptr(GArray) codes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    FOR_EACH_ROW (pass->run, codes, code)
        if (!code->in_system && hot_code_has(hot, code->loop ? code->loop : code->function))
            g_array_append_val(codes, code->code);
    g_array_sort(codes, compare_codes);
    FOR_EACH_ELEMENT (codes, const uint64_t, code)
        add_access(pass, *code);
    FOR_EACH_ROW (pass->run, loops, row) {
        const struct loops_row *loop = hot_code_has(hot, row->loop) ? row : NULL;
        for (; loop && loop->loop; loop = FIND_ROW(pass->run, loops, .loop = loop->parent))
            add_loop_index(pass, loop);
    }
    hot_code_destroy(hot);
}

/* Whether a library function is known to give its caller the memory that it allocates. */
static bool is_allocator(const char *symbol)
{
    if (g_str_has_prefix(symbol, "_Z"))
        return g_str_has_prefix(symbol, "_Znw") || g_str_has_prefix(symbol, "_Zna");
    return strstr(symbol, "alloc") || strstr(symbol, "memalign");
}

/* Queues the program's innermost call on a path, unless the library that it calls keeps the memory to itself.
 */
static void queue_call(const struct variable_pass *pass, uint64_t path)
{
    bool returns_it = true;
    const char *callee = "";
    for (const struct paths_row *row; path && (row = FIND_ROW(pass->run, paths, .path = path));
         path = row->parent) {
        const struct codes_row *code = FIND_ROW(pass->run, codes, .code = row->code);
        if (code && !code->in_system) {
            returns_it |= is_allocator(callee);
            g_array_append_vals(pass->calls, &(struct allocating_call){row->code, row->parent, returns_it},
                                1);
            return;
        }
        callee = run_symbol_at(pass->run, row->code);
        returns_it = false;
    }
}

/* Returns whether the function hands the memory on. */
static bool add_allocation(const struct variable_pass *pass, const struct allocating_call *call)
{
    struct run *run = pass->run;
    const struct allocation_names_row *known = FIND_ROW(run, allocation_names, .code = call->code);
    struct binary *binary = binary_of(pass, call->code);
    if (known || !binary)
        return known && known->is_passed_on;
    struct found_allocation found =
        find_allocation_name(pass->finder, binary, code_offset(call->code), call->returns_it);
    if (found.name || found.is_passed_on)
        ADD_ROW(run, allocation_names, .code = call->code, .name = run_add_text(run, found.name),
                .text = run_add_text(run, found.text), .file = run_add_text(run, found.position.file),
                .line = found.position.line, .is_passed_on = found.is_passed_on);
    return found.is_passed_on;
}

static void name_allocations(struct variable_pass *pass)
{
    FOR_EACH_ROW (pass->run, objects, object)
        queue_call(pass, object->path);
    FOR_EACH_ROW (pass->run, allocations, row)
        if (row->repeated_bytes && row->samples > 1)
            queue_call(pass, row->path);
    FOR_EACH_ROW (pass->run, memory_holders, row)
        if (row->peak_bytes >= NAMED_HOLDER_BYTES)
            queue_call(pass, row->path);
    FOR_EACH_ROW (pass->run, small_touches, touch)
        queue_call(pass, touch->path);
    for (int round = 0; round < MAX_WRAPPERS; round++) {
        g_autoptr(GArray) calls = pass->calls;
        pass->calls = g_array_new(FALSE, FALSE, sizeof(struct allocating_call));
        g_array_sort(calls, compare_codes);
        bool is_passed_on = false;
        for (guint i = 0; i < calls->len; i++) {
            const struct allocating_call *call = &g_array_index(calls, struct allocating_call, i);
            if (!i || call->code != call[-1].code)
                is_passed_on = add_allocation(pass, call);
            if (is_passed_on)
                queue_call(pass, call->parent);
        }
    }
}

void variable_rows_add(struct namer *namer, struct run *run)
{
    struct variable_pass pass = {namer, run, name_finder_create(), g_hash_table_new(NULL, NULL),
                                 g_array_new(FALSE, FALSE, sizeof(struct allocating_call))};
    note_globals(&pass);
    name_hot_code(&pass);
    name_allocations(&pass);
    g_array_unref(pass.calls);
    g_hash_table_destroy(pass.seen_at);
    name_finder_destroy(pass.finder);
}

static bool clear_cell(uint64_t *row, void *offset)
{
    row[GPOINTER_TO_SIZE(offset) / sizeof *row] = 0;
    return true;
}

void variable_rows_remove_texts(struct run *run)
{
    run_filter_rows(run, TABLE_access_names, clear_cell,
                    GSIZE_TO_POINTER(offsetof(struct access_names_row, text)));
    run_filter_rows(run, TABLE_allocation_names, clear_cell,
                    GSIZE_TO_POINTER(offsetof(struct allocation_names_row, text)));
}
