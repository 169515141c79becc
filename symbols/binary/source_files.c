#include "symbols/binary/source_files.h"

#include "symbols/binary/declarations.h"
#include "symbols/binary/line_header.h"
#include "symbols/binary/source_text.h"

#include <stdlib.h>
#include <string.h>

/* Without a checksum, a file's fit is the share of the lines with declarations that hold a declared name.
 * Macros and generated code lower it, so less is asked of a file that is where the debug data says. */
#define STATED_FIT 0.34
#define SEARCHED_FIT 0.75
/* How far above the binary's folder the root of its project may be. */
#define PARENT_FOLDERS 3

struct source_files {
    struct debug_info *info;
    char *binary_folder;
    const char *const *folders;
    GHashTable *found; /* "unit name" to struct source_file */
    GHashTable *texts; /* real path to its lines */
};

struct source_search {
    struct source_files *files;
    uint64_t address;
    const char *name;
    const uint8_t *md5;
    GArray *declarations; /* NULL until a file needs them */
    struct source_file best;
    double best_fit;
};

struct source_files *source_files_create(struct debug_info *info, const char *binary_path,
                                         const char *const *folders)
{
    struct source_files *files = g_new(struct source_files, 1);
    *files = (struct source_files){
        info, g_path_get_dirname(binary_path ? binary_path : ""), folders,
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    return files;
}

void source_files_destroy(struct source_files *files)
{
    g_hash_table_destroy(files->texts);
    g_hash_table_destroy(files->found);
    g_free(files->binary_folder);
    g_free(files);
}

static struct source_file read_file(struct source_files *files, const char *path)
{
    void *key, *lines;
    if (!g_hash_table_lookup_extended(files->texts, path, &key, &lines))
        g_hash_table_insert(files->texts, key = g_strdup(path), lines = source_text_read(path));
    return (struct source_file){lines, key, false};
}

static bool has_md5(const char *path, const uint8_t *md5)
{
    g_autofree char *text = NULL;
    gsize bytes = 0, digest_bytes = MD5_BYTES;
    uint8_t digest[MD5_BYTES];
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    if (g_file_get_contents(path, &text, &bytes, NULL))
        g_checksum_update(checksum, (const guchar *)text, (gssize)bytes);
    g_checksum_get_digest(checksum, digest, &digest_bytes);
    return memcmp(digest, md5, MD5_BYTES) == 0;
}

/* `presumed` is the fit of a file about which the debug data says nothing. */
static double fit_of(struct source_search *search, const GPtrArray *lines, double presumed)
{
    if (!search->declarations)
        search->declarations = declarations_in_file(search->files->info, search->address, search->name);
    const struct declaration *all = (const struct declaration *)search->declarations->data;
    const struct debug_scope *scope = debug_info_place(search->files->info, search->address).scope;
    bool has_macros = !scope || scope->language != LANGUAGE_FORTRAN;
    unsigned tested = 0, fitting = 0;
    for (guint i = 0; i < search->declarations->len;) {
        unsigned line = all[i].line;
        bool fits = false;
        for (; i < search->declarations->len && all[i].line == line; i++)
            fits = fits || source_text_has_name(lines, line, all[i].name);
        fitting += fits;
        tested += fits || !(has_macros && source_text_has_macro(lines, line));
    }
    return tested ? (double)fitting / tested : presumed;
}

/* Of files that fit equally, the first stays. Returns the file's real path, or NULL if it has no text. */
static const char *consider(struct source_search *search, const char *path, double least_fit,
                            bool is_presumed)
{
    g_autofree char *real = search->best_fit < 1 ? realpath(path, NULL) : NULL;
    struct source_file file = real ? read_file(search->files, real) : (struct source_file){0};
    if (!real || !file.lines->len)
        return NULL;
    file.is_certain = search->md5 != NULL;
    double fit = search->md5 ? has_md5(real, search->md5) : fit_of(search, file.lines, is_presumed);
    if (fit >= least_fit && fit > search->best_fit) {
        search->best = file;
        search->best_fit = fit;
    }
    return file.path;
}

/* A folder may stand for any leading part of the name. */
static void consider_folder(struct source_search *search, const char *folder, bool is_presumed)
{
    for (const char *rest = search->name; rest; rest = strchr(rest + 1, '/')) {
        g_autofree char *path = g_build_filename(folder, rest, NULL);
        consider(search, path, SEARCHED_FIT, is_presumed);
    }
}

static void look_around(struct source_search *search)
{
    g_autoptr(GString) folder = g_string_new(search->files->binary_folder);
    for (int i = 0; i <= PARENT_FOLDERS; i++, g_string_append(folder, "/.."))
        consider_folder(search, folder->str, false);
    consider_folder(search, ".", false);
}

static struct source_file search_for(struct source_files *files, uint64_t address, const char *name)
{
    struct source_search search = {files, address, name, debug_info_md5(files->info, address, name),
                                   .best = {read_file(files, "").lines}};
    const char *stated = *name == '/' ? consider(&search, name, STATED_FIT, true) : NULL;
    bool may_have_moved = *name && !source_path_is_system(name);
    for (const char *const *folder = files->folders; may_have_moved && *folder; folder++)
        consider_folder(&search, *folder, true);
    if (may_have_moved && !search.best.path)
        look_around(&search);
    if (!search.best.path)
        search.best.path = stated;
    g_clear_pointer(&search.declarations, g_array_unref);
    return search.best;
}

const struct source_file *source_files_find(struct source_files *files, uint64_t address, const char *name)
{
    g_autofree char *key = g_strdup_printf("%p %s", debug_info_unit(files->info, address), name);
    struct source_file *file = g_hash_table_lookup(files->found, key);
    if (!file) {
        file = g_new(struct source_file, 1);
        *file = search_for(files, address, name);
        g_hash_table_insert(files->found, g_steal_pointer(&key), file);
    }
    return file;
}
