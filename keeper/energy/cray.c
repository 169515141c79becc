/* Cray's pm_counters: files that read "1234 J", in newer systems with a time stamp after it. */
#include "keeper/energy/sensors.h"

#define SUFFIX "_energy"

static enum energy_kind kind_of(const char *domain, bool has_all_cpus)
{
    if (!strcmp(domain, "node"))
        return ENERGY_PLATFORM;
    if (!strcmp(domain, "cpu") || (g_str_has_prefix(domain, "cpu") && !has_all_cpus))
        return ENERGY_PACKAGE;
    if (!strcmp(domain, "memory"))
        return ENERGY_DRAM;
    return g_str_has_prefix(domain, "accel") ? ENERGY_ACCELERATOR : ENERGY_OTHER;
}

void cray_find(struct sensors *sensors)
{
    g_autofree char *folder = g_build_filename(sysfs_root(), "cray", "pm_counters", NULL);
    g_autoptr(GPtrArray) files = sensors_list_folder(folder);
    bool has_all_cpus = g_ptr_array_find_with_equal_func(files, "cpu" SUFFIX, g_str_equal, NULL);
    FOR_EACH_IN (files, const char, file) {
        bool is_node = !strcmp(file, "energy");
        if (!is_node && !g_str_has_suffix(file, SUFFIX))
            continue;
        char *domain = is_node ? g_strdup("node") : g_strndup(file, strlen(file) - strlen(SUFFIX));
        sensors_add(sensors, (struct sensor){.domain = domain,
                                             .kind = kind_of(domain, has_all_cpus),
                                             .source = ENERGY_CRAY,
                                             .path = g_build_filename(folder, file, NULL),
                                             .unit_uj = 1e6});
    }
}
