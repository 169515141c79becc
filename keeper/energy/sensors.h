/* A node's energy counters, from the first source that has a readable one. */
#pragma once

#include "common/arrays.h"
#include "libcollect/protocol/sensor_paths.h"
#include "profile/tables/schema.h"

#include <glib.h>

#define MAX_SENSORS 64

struct sensor {
    char *domain; /* unique on the node */
    enum energy_kind kind;
    enum energy_source source;
    char *problem;    /* why it cannot be read, or NULL */
    char *path;       /* its file; NULL for a PAPI event */
    int event;        /* its place among PAPI's */
    double unit_uj;   /* one step of a reading */
    uint64_t wrap_at; /* readings start again from 0 here; 0 if they never do */
};

struct sensors {
    struct sensor all[MAX_SENSORS];
    unsigned count;
    char *problem; /* NULL if any is readable; else why none is, and what an administrator can do */
};

void sensors_find(struct sensors *sensors);
void sensors_clear(struct sensors *sensors);

bool sensors_read(const struct sensor *sensor, uint64_t *reading);

/* Right if the counter wrapped once at most. 0 if it was reset. */
double sensors_difference_uj(const struct sensor *sensor, uint64_t before, uint64_t after);

/* For the sources. */

/* Takes over the sensor's texts and tries it. Of two with one domain, the first readable one stays. */
void sensors_add(struct sensors *sensors, struct sensor sensor);

/* The number that a file starts with. Sets errno. */
bool sensors_read_number(const char *path, uint64_t *number);

/* The names in a folder, sorted; empty if it cannot be read. */
GPtrArray *sensors_list_folder(const char *folder);

void powercap_find(struct sensors *sensors);
void cray_find(struct sensors *sensors);
void papi_rapl_find(struct sensors *sensors);
bool papi_rapl_read(const struct sensor *sensor, uint64_t *reading);
