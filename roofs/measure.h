/* Measures the roofs, and writes them as rows of a platform file. */
#pragma once

#include <glib.h>
#include <hwloc.h>
#include <stdbool.h>

/* Computes on `cpus` for about a second at most. NULL if nothing disturbed that, or else a clause on what
 * did.
 */
const char *measure_look_at_load(hwloc_topology_t topology, const GPtrArray *cpus);

/* With one thread on each of `cpus`. A disturbed measurement gets a row that says so, and a warning. */
bool measure_roofs(hwloc_topology_t topology, const GPtrArray *cpus, GString *rows, GError **error);

/* Of the node, and of the caches above this CPU. */
void measure_sizes(hwloc_topology_t topology, hwloc_obj_t cpu, GString *rows);
