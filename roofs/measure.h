/* Measures the roofs, and writes them as rows of a platform file. */
#pragma once

#include <glib.h>
#include <hwloc.h>
#include <stdbool.h>

/* The CPUs that this process may use, each on a core of its own for as long as there are cores, spread over
 * the machine. `threads` is 0 for one on each core. The result holds hwloc_obj_t, and fewer if there are not
 * enough. */
GPtrArray *measure_choose_cpus(hwloc_topology_t topology, unsigned threads);

/* Computes on them for about a second at most. NULL if nothing disturbed that, or else a clause on what did.
 */
const char *measure_look_at_load(hwloc_topology_t topology, const GPtrArray *cpus);

/* With one thread on each of `cpus`. A disturbed measurement gets a row that says so, and a warning. */
bool measure_roofs(hwloc_topology_t topology, const GPtrArray *cpus, GString *rows, GError **error);

/* Of the node, and of the caches above this CPU. */
void measure_sizes(hwloc_topology_t topology, hwloc_obj_t cpu, GString *rows);
