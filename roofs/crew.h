/* Threads that are pinned to CPUs of their own and run one job at the same moment. */
#pragma once

#include <glib.h>
#include <hwloc.h>
#include <stdbool.h>

struct crew;

/* `member` counts from 0. */
typedef void (*crew_job)(unsigned member, void *data);

/* `cpus` holds hwloc_obj_t and must outlive the crew. The calling thread becomes member 0. NULL if a thread
 * cannot start. */
struct crew *crew_create(hwloc_topology_t topology, const GPtrArray *cpus, GError **error);
void crew_destroy(struct crew *crew);

struct crew_time {
    double wall_s; /* from the first member's start to the last one's end */
    double cpu_s;  /* of the busiest member: less than that if one had to wait for its CPU */
};

struct crew_time crew_run(struct crew *crew, crew_job job, void *data);

/* False if the system refused to bind one of them. Known after the first job. */
bool crew_is_pinned(const struct crew *crew);
