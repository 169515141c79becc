#include "symbols/binary/source_path.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

/* A link's parent is that of its target. */
static void go_to_parent(GString *path)
{
    g_autofree char *target = *path->str == '/' && g_file_test(path->str, G_FILE_TEST_IS_SYMLINK)
                                  ? realpath(path->str, NULL)
                                  : NULL;
    if (target)
        g_string_assign(path, target);
    const char *slash = strrchr(path->str, '/');
    g_string_truncate(path, slash ? MAX(slash - path->str, 1) : 0);
}

/* Removes "." and "..", so that one file has one name. */
static char *tidy_path(const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    GString *tidy = g_string_new(*path == '/' ? "/" : "");
    for (char **part = parts; *part; part++) {
        bool has_parent = tidy->len && strcmp(tidy->str, "..") != 0 && !g_str_has_suffix(tidy->str, "/..");
        if (!strcmp(*part, "..") && has_parent)
            go_to_parent(tidy);
        else if (**part && strcmp(*part, ".") != 0)
            g_string_append_printf(tidy, "%s%s", tidy->len && strcmp(tidy->str, "/") != 0 ? "/" : "", *part);
    }
    return g_string_free(tidy, FALSE);
}

/* libdw has put the folder of compilation in front of some names, and a prefix map may make it relative. */
static bool needs_folder(const char *name, const char *folder)
{
    return folder && *name != '/' && !(g_str_has_prefix(name, folder) && name[strlen(folder)] == '/');
}

char *source_path_whole(const char *folder, const char *name)
{
    g_autofree char *whole =
        needs_folder(name, folder) ? g_build_filename(folder, name, NULL) : g_strdup(name);
    return tidy_path(whole);
}

bool source_path_is_system(const char *file)
{
    static const char *const prefixes[] = {"/usr/include/", "/usr/local/include/", "/usr/lib/",
                                           "/usr/lib64/"};
    /* A compiler's own headers, wherever it is installed. */
    static const char *const parts[] = {"/include/c++/", "/lib/gcc/", "/lib/clang/", "/sysroot/usr/include/"};
    for (size_t i = 0; file && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(file, prefixes[i]))
            return true;
    for (size_t i = 0; file && i < G_N_ELEMENTS(parts); i++)
        if (strstr(file, parts[i]))
            return true;
    /* Kokkos is mostly built along with the program, wherever that is. */
    const char *slash = file ? strrchr(file, '/') : NULL;
    return slash && g_str_has_prefix(slash + 1, "Kokkos_");
}
