/* Linux's powercap zones: RAPL on Intel and AMD. Zone intel-rapl:0:1 is a part of intel-rapl:0, and sysfs
 * shows it both beside and inside that one. intel-rapl-mmio repeats zones under the same names. */
#include "keeper/energy/sensors.h"

static enum energy_kind kind_of(const char *name)
{
    static const struct {
        const char *prefix;
        enum energy_kind kind;
    } kinds[] = {{"package", ENERGY_PACKAGE},
                 {"core", ENERGY_CORE},
                 {"uncore", ENERGY_GRAPHICS},
                 {"dram", ENERGY_DRAM},
                 {"psys", ENERGY_PLATFORM}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (g_str_has_prefix(name, kinds[i].prefix))
            return kinds[i].kind;
    return ENERGY_OTHER;
}

/* Adds the zone in `folder`, and returns its name, or NULL if it has none. */
static char *add_zone(struct sensors *sensors, const char *folder, const char *parent_name)
{
    g_autofree char *name_path = g_build_filename(folder, "name", NULL);
    char *name = NULL;
    if (!g_file_get_contents(name_path, &name, NULL, NULL))
        return NULL;
    g_strstrip(name);
    struct sensor sensor = {.domain =
                                parent_name ? g_strconcat(parent_name, "/", name, NULL) : g_strdup(name),
                            .kind = kind_of(name),
                            .source = ENERGY_POWERCAP,
                            .path = g_build_filename(folder, "energy_uj", NULL),
                            .unit_uj = 1};
    g_autofree char *range_path = g_build_filename(folder, "max_energy_range_uj", NULL);
    sensors_read_number(range_path, &sensor.wrap_at);
    sensors_add(sensors, sensor);
    return name;
}

static void add_parts(struct sensors *sensors, const char *folder, const char *zone, const char *zone_name)
{
    g_autofree char *prefix = g_strconcat(zone, ":", NULL);
    g_autoptr(GPtrArray) entries = sensors_list_folder(folder);
    FOR_EACH_IN (entries, const char, entry) {
        if (!g_str_has_prefix(entry, prefix))
            continue;
        g_autofree char *part = g_build_filename(folder, entry, NULL);
        g_free(add_zone(sensors, part, zone_name));
    }
}

static void add_zones(struct sensors *sensors, const char *folder, const char *prefix)
{
    g_autoptr(GPtrArray) entries = sensors_list_folder(folder);
    FOR_EACH_IN (entries, const char, zone) {
        if (!g_str_has_prefix(zone, prefix) || !strchr(zone, ':') || strchr(zone, ':') != strrchr(zone, ':'))
            continue;
        g_autofree char *zone_folder = g_build_filename(folder, zone, NULL);
        g_autofree char *name = add_zone(sensors, zone_folder, NULL);
        if (name) {
            add_parts(sensors, folder, zone, name);
            add_parts(sensors, zone_folder, zone, name);
        }
    }
}

void powercap_find(struct sensors *sensors)
{
    g_autofree char *folder = g_build_filename(sysfs_root(), "class", "powercap", NULL);
    add_zones(sensors, folder, "intel-rapl:");
    add_zones(sensors, folder, "");
}
