#include "analysis/model/run/platforms.h"

/* By path, for the life of the process: options are checked before there are models, and a pipe reads only
 * once. */
static GHashTable *platforms;

const struct platform *report_platform(const struct report *report, size_t index)
{
    const char *const *paths = report_option_values(report, "platform");
    return platforms && index < g_strv_length((char **)paths) ? g_hash_table_lookup(platforms, paths[index])
                                                              : NULL;
}

static bool read_platforms(const struct report *report, GError **error)
{
    if (!platforms)
        platforms = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *path = report_option_values(report, "platform"); *path; path++) {
        if (g_hash_table_contains(platforms, *path))
            continue;
        struct platform *platform = platform_read(*path, error);
        if (!platform)
            return false;
        if (g_hash_table_contains(names, platform->name)) {
            g_free(platform->name);
            platform->name = g_filename_display_name(*path);
        }
        g_hash_table_add(names, platform->name);
        g_hash_table_insert(platforms, g_strdup(*path), platform);
    }
    return true;
}

const struct option_group platforms_options = {
    .name = "platform",
    .title = "The target machine:",
    .options =
        (const struct report_option[]){{"platform", "FILE",
                                        "Take roofs and cache sizes from this file, as spot-roofs writes it; "
                                        "the roofline view takes several"},
                                       {0}},
    .check = read_platforms,
};
