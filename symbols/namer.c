#include "symbols/namer.h"

#include "symbols/arch/flow.h"
#include "symbols/loops/loops.h"

#include <inttypes.h>

struct namer {
    GHashTable *binaries; /* by what identifies the file */
    GHashTable *loops;    /* by struct symbol */
    struct binary *nothing;
    char **folders;
};

struct namer *namer_create(const char *const *folders)
{
    struct namer *namer = g_new(struct namer, 1);
    namer->binaries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)binary_close);
    namer->loops = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)loops_destroy);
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

struct binary *namer_binary(struct namer *namer, const struct run *run, const struct modules_row *module)
{
    if (!module)
        return namer->nothing;
    struct module_identity identity = {run_text(run, module->path), run_text(run, module->build_id),
                                       module->file_bytes, module->modified_ns,
                                       (const char *const *)namer->folders};
    g_autofree char *key = g_strdup_printf("%s %" PRIu64 " %s", identity.build_id,
                                           *identity.build_id ? 0 : identity.modified_ns, identity.path);
    struct binary *binary = g_hash_table_lookup(namer->binaries, key);
    if (!binary) {
        binary = binary_open(&identity, lines_wanted_of(module));
        symbol_table_name_function(binary->symbols, flow_find_main(binary->file.elf), "main");
        g_hash_table_insert(namer->binaries, g_steal_pointer(&key), binary);
    }
    return binary;
}

const struct loops *namer_loops(struct namer *namer, struct binary *binary, const struct symbol *function)
{
    struct loops *loops = g_hash_table_lookup(namer->loops, function);
    if (!loops)
        g_hash_table_insert(namer->loops, (void *)function, loops = loops_find(binary, function));
    return loops;
}

const struct source_file *namer_find_source(struct namer *namer, const struct run *run, uint64_t code,
                                            const char *file)
{
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(code));
    if (!module)
        return NULL;
    struct binary *binary = namer_binary(namer, run, module);
    struct source_place place = debug_info_place(binary->debug_info, code_offset(code));
    while (place.scope && g_strcmp0(place.position.file, file) != 0)
        place = place_caller(place);
    return g_strcmp0(place.position.file, file)
               ? NULL
               : source_files_find(binary->sources, code_offset(code), place.position.file);
}
