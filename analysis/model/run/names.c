#include "analysis/model/run/names.h"

#include "analysis/model/run/kernel_labels.h"
#include "analysis/model/run/readable_names.h"
#include "analysis/sheet/words.h"

#include <string.h>

/* Leaves a sentence room for something else. */
#define NAME_COLUMNS_IN_PROSE 48

const char *without_folders(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct named_place place_of_function(const struct run *run, uint64_t function)
{
    const struct functions_row *row = FIND_ROW(run, functions, .function = function);
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(function));
    const char *name = row ? run_text(run, row->name) : "";
    return (struct named_place){.function_id = function,
                                .function = *name ? name : "(unknown)",
                                .inlined = "",
                                .file = row ? run_text(run, row->file) : "",
                                .line = row ? row->line : 0,
                                .module = module ? without_folders(run_text(run, module->path)) : "",
                                .module_kind = module && module->kind <= MODULE_SPOT
                                                   ? (enum module_kind)module->kind
                                                   : MODULE_PROGRAM,
                                .run = run};
}

struct named_place place_of_code(const struct run *run, uint64_t code)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    struct named_place place = place_of_function(run, row ? row->function : code);
    if (row) {
        place.loop_id = row->loop;
        place.inlined = run_text(run, row->inlined);
        place.file = run_text(run, row->file);
        place.line = row->line;
    }
    return place;
}

struct named_place place_of_loop(const struct run *run, uint64_t loop)
{
    const struct loops_row *row = FIND_ROW(run, loops, .loop = loop);
    if (!row)
        return place_of_code(run, loop);
    struct named_place place = place_of_function(run, row->function);
    place.loop_id = loop;
    place.inlined = run_text(run, row->inlined);
    place.file = run_text(run, row->file);
    place.line = row->line;
    return place;
}

bool place_is_in_libc(const struct named_place *place)
{
    static const char *const prefixes[] = {"libc.", "libc-", "libpthread", "ld-"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(place->module, prefixes[i]))
            return true;
    return false;
}

/* Its function may have been given another name than the table's. */
static struct readable_name readable_name_of_place(const struct named_place *place)
{
    const struct functions_row *row =
        place->run ? FIND_ROW(place->run, functions, .function = place->function_id) : NULL;
    bool is_as_named = row && g_str_equal(run_text(place->run, row->name), place->function);
    struct readable_name readable =
        is_as_named ? readable_name_of_function(place->run, row) : readable_name_of_text(place->function);
    if (is_as_named) {
        const char *kernel = kernel_label_of_loop(place->run, place->loop_id);
        readable_name_add_kernel(&readable.name,
                                 kernel ? kernel : kernel_label_of_function(place->run, row->function));
    }
    bool is_definition =
        is_as_named && place->line == row->line && g_str_equal(place->file, run_text(place->run, row->file));
    if (!is_definition || !readable.line) {
        readable.file = place->file;
        readable.line = place->line;
    }
    return readable;
}

/* Clears the name. */
static char *name_in_prose(struct code_name *name, bool with_remark)
{
    g_autofree char *text = words_function(name->text, NAME_COLUMNS_IN_PROSE),
                    *remark = words_clean(name->remark, false);
    code_name_clear(name);
    return with_remark && *remark ? g_strconcat(text, ", ", remark, NULL) : g_steal_pointer(&text);
}

char *function_describe(const struct run *run, uint64_t code)
{
    struct named_place place = place_of_code(run, code);
    struct readable_name readable = readable_name_of_place(&place);
    return name_in_prose(&readable.name, true);
}

char *function_describe_briefly(const struct run *run, uint64_t code)
{
    struct named_place place = place_of_code(run, code);
    struct readable_name readable = readable_name_of_place(&place);
    g_autofree char *bare = short_name_without_parameters(readable.name.text);
    code_name_clear(&readable.name);
    return words_function(bare, NAME_COLUMNS_IN_PROSE);
}

char *place_describe(const struct named_place *place)
{
    struct readable_name readable = readable_name_of_place(place);
    bool has_line = *readable.file && readable.line;
    g_autofree char *function = name_in_prose(&readable.name, !has_line);
    if (!has_line)
        return g_steal_pointer(&function);
    return g_strdup_printf("%s (%s:%" G_GUINT64_FORMAT ")", function, without_folders(readable.file),
                           readable.line);
}

/* The line of a kernel's function is Kokkos's, and the same for all kernels. */
static struct named_place move_to_kernel(struct named_place place)
{
    if (place.run && kernel_label_of_function(place.run, place.function_id)) {
        struct readable_name readable = readable_name_of_place(&place);
        code_name_clear(&readable.name);
        place.file = readable.file;
        place.line = readable.line;
    }
    return place;
}

void row_set_place(struct sheet_row *row, const struct named_place *given)
{
    struct named_place moved = move_to_kernel(*given), *place = &moved;
    const struct {
        const char *column, *text;
    } texts[] = {{"function", place->function},
                 {"inlined", place->inlined},
                 {"module", place->module},
                 {"file", place->file}};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (sheet_find_column(row->sheet, texts[i].column) >= 0)
            row_set_text(row, texts[i].column, texts[i].text);
    if (place->line && sheet_find_column(row->sheet, "line") >= 0)
        row_set(row, "line", (double)place->line);
}
