/* RAPL through PAPI, for nodes that open the msr device or perf's power events to users but not powercap. */
#include "keeper/energy/sensors.h"
#include "keeper/events/papi.h"

#include <hwloc.h>
#include <unistd.h>

#define MAX_PACKAGES 16

#define RAPL_UNIT_UJ 1e-3
#define PERF_UNIT_UJ (1e6 / 4294967296.0)

static const struct domain {
    const char *suffix; /* names follow powercap's */
    enum energy_kind kind;
    const char *rapl_event; /* in PAPI's rapl component */
    const char *perf_event; /* in its perf_event_uncore component */
} domains[] = {
    {"", ENERGY_PACKAGE, "PACKAGE_ENERGY", "RAPL_ENERGY_PKG"},
    {"/core", ENERGY_CORE, "PP0_ENERGY", "RAPL_ENERGY_CORES"},
    {"/uncore", ENERGY_GRAPHICS, "PP1_ENERGY", "RAPL_ENERGY_GPU"},
    {"/dram", ENERGY_DRAM, "DRAM_ENERGY", "RAPL_ENERGY_DRAM"},
    {NULL, ENERGY_PLATFORM, "PSYS_ENERGY", "RAPL_ENERGY_PSYS"},
};

/* A component runs one set at a time, so all sensors share it. */
static int event_set = PAPI_NULL;
static int event_count;

static void add_event(struct sensors *sensors, const struct domain *domain, int package, const char *event,
                      double unit_uj)
{
    if (event_count == MAX_SENSORS || papi.PAPI_add_named_event(event_set, event) != PAPI_OK)
        return;
    char *name = domain->suffix ? g_strdup_printf("package-%d%s", package, domain->suffix) : g_strdup("psys");
    sensors_add(sensors, (struct sensor){.domain = name,
                                         .kind = domain->kind,
                                         .source = ENERGY_PAPI,
                                         .event = event_count++,
                                         .unit_uj = unit_uj});
}

static void add_rapl_events(struct sensors *sensors)
{
    for (int package = 0; package < MAX_PACKAGES; package++) {
        for (size_t i = 0; i < G_N_ELEMENTS(domains); i++) {
            g_autofree char *event = g_strdup_printf("rapl:::%s:PACKAGE%d", domains[i].rapl_event, package);
            add_event(sensors, &domains[i], package, event, RAPL_UNIT_UJ);
        }
    }
}

/* `list` has one CPU of each package, as 0,28 or 0-1. */
static void add_perf_events(struct sensors *sensors, const char *list, const char *unit)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    int cpu = hwloc_bitmap_list_sscanf(cpus, list) == 0 ? hwloc_bitmap_first(cpus) : -1;
    for (int package = 0; cpu >= 0 && package < MAX_PACKAGES; package++, cpu = hwloc_bitmap_next(cpus, cpu)) {
        for (size_t i = 0; i < G_N_ELEMENTS(domains); i++) {
            g_autofree char *event = g_strdup_printf("%s::%s:cpu=%d", unit, domains[i].perf_event, cpu);
            add_event(sensors, &domains[i], package, event, PERF_UNIT_UJ);
        }
    }
    hwloc_bitmap_free(cpus);
}

/* PAPI is slow to load, so it is tried only where the kernel has one of the drivers. */
static bool has_msr_driver(void)
{
    g_autofree char *plain = g_build_filename(sysfs_root(), "class", "msr", NULL);
    g_autofree char *safe = g_build_filename(sysfs_root(), "class", "msr_safe", NULL);
    return access(plain, F_OK) == 0 || access(safe, F_OK) == 0;
}

static char *read_power_cpus(void)
{
    g_autofree char *path = g_build_filename(sysfs_root(), "bus/event_source/devices/power/cpumask", NULL);
    char *cpus = NULL;
    return g_file_get_contents(path, &cpus, NULL, NULL) ? g_strstrip(cpus) : NULL;
}

void papi_rapl_find(struct sensors *sensors)
{
    g_autofree char *cpus = read_power_cpus();
    if ((!cpus && !has_msr_driver()) || papi_load() || papi.PAPI_create_eventset(&event_set) != PAPI_OK)
        return;
    add_rapl_events(sensors);
    if (!event_count && cpus)
        add_perf_events(sensors, cpus, "rapl");
    if (!event_count && cpus)
        add_perf_events(sensors, cpus, "amd64_rapl");
    if (event_count && papi.PAPI_start(event_set) != PAPI_OK)
        sensors_clear(sensors);
}

bool papi_rapl_read(const struct sensor *sensor, uint64_t *reading)
{
    long long values[MAX_SENSORS];
    if (papi.PAPI_read(event_set, values) != PAPI_OK)
        return false;
    *reading = (uint64_t)values[sensor->event];
    return true;
}
