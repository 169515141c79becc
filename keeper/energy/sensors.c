#include "keeper/energy/sensors.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

bool sensors_read_number(const char *path, uint64_t *number)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    char text[64] = "";
    ssize_t bytes = read(file, text, sizeof text - 1);
    int cause = bytes < 0 ? errno : ENODATA;
    close(file);
    *number = g_ascii_strtoull(text, NULL, 10);
    errno = cause;
    return g_ascii_isdigit(text[0]);
}

GPtrArray *sensors_list_folder(const char *folder)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        g_ptr_array_add(names, g_strdup(name));
    sort_items(names, (GCompareFunc)strverscmp);
    return names;
}

bool sensors_read(const struct sensor *sensor, uint64_t *reading)
{
    return sensor->path ? sensors_read_number(sensor->path, reading) : papi_rapl_read(sensor, reading);
}

double sensors_difference_uj(const struct sensor *sensor, uint64_t before, uint64_t after)
{
    if (after >= before)
        return (double)(after - before) * sensor->unit_uj;
    return before <= sensor->wrap_at ? (double)(sensor->wrap_at - before + after) * sensor->unit_uj : 0;
}

static void clear_sensor(struct sensor *sensor)
{
    g_free(sensor->domain);
    g_free(sensor->problem);
    g_free(sensor->path);
}

static char *try_file(const char *path)
{
    uint64_t reading;
    if (sensors_read_number(path, &reading))
        return NULL;
    if (errno == EACCES || errno == EPERM)
        return g_strdup_printf("%s is readable by root alone; an administrator can let a group read it",
                               path);
    return g_strdup_printf("%s cannot be read: %s", path, g_strerror(errno));
}

void sensors_add(struct sensors *sensors, struct sensor sensor)
{
    if (sensor.path)
        sensor.problem = try_file(sensor.path);
    unsigned place = 0;
    while (place < sensors->count && strcmp(sensors->all[place].domain, sensor.domain) != 0)
        place++;
    if (place == sensors->count && place < MAX_SENSORS) {
        sensors->all[sensors->count++] = sensor;
    } else if (place < sensors->count && sensors->all[place].problem && !sensor.problem) {
        clear_sensor(&sensors->all[place]);
        sensors->all[place] = sensor;
    } else {
        clear_sensor(&sensor);
    }
}

static bool any_readable(const struct sensors *sensors)
{
    for (unsigned i = 0; i < sensors->count; i++)
        if (!sensors->all[i].problem)
            return true;
    return false;
}

void sensors_find(struct sensors *sensors)
{
    /* Cray's counters cover the whole node, so they come first. */
    static void (*const sources[])(struct sensors *) = {cray_find, powercap_find, papi_rapl_find};
    g_autofree char *problem = NULL;
    *sensors = (struct sensors){0};
    for (size_t i = 0; i < G_N_ELEMENTS(sources); i++) {
        sources[i](sensors);
        if (any_readable(sensors))
            return;
        if (sensors->count && !problem)
            problem = g_strdup(sensors->all[0].problem);
        sensors_clear(sensors);
    }
    sensors->problem = problem
                           ? g_steal_pointer(&problem)
                           : g_strdup("the node has no energy counter in powercap, Cray pm_counters or PAPI; "
                                      "outside a virtual machine, an administrator can load intel_rapl_msr");
}

void sensors_clear(struct sensors *sensors)
{
    for (unsigned i = 0; i < sensors->count; i++)
        clear_sensor(&sensors->all[i]);
    g_free(sensors->problem);
    *sensors = (struct sensors){0};
}
