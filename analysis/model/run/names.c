#include "analysis/model/run/names.h"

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
                                                   : MODULE_PROGRAM};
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

char *place_describe(const struct named_place *place)
{
    g_autofree char *function = words_function(place->function, NAME_COLUMNS_IN_PROSE);
    if (!*place->file || !place->line)
        return g_steal_pointer(&function);
    return g_strdup_printf("%s (%s:%" G_GUINT64_FORMAT ")", function, without_folders(place->file),
                           place->line);
}

void row_set_place(struct sheet_row *row, const struct named_place *place)
{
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
