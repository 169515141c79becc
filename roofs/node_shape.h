/* What hwloc says of the node's cores, caches and memory. */
#pragma once

#include <glib.h>
#include <hwloc.h>

/* The CPUs that this process may use, each on a core of its own for as long as there are cores, spread over
 * the machine. `threads` is 0 for one on each core. The result holds hwloc_obj_t, and fewer if there are not
 * enough. */
GPtrArray *node_shape_choose_cpus(hwloc_topology_t topology, unsigned threads);

/* Of the whole node, whatever this process may use. */
double node_shape_cores(hwloc_topology_t topology);

/* The data cache of this level, from 1; NULL if there is none or its size is unknown. */
hwloc_obj_t node_shape_cache(hwloc_obj_t cpu, unsigned level);

/* The least that any of `cpus` has of a cache level; 0 if there is no such level. */
double node_shape_cache_share_bytes(const GPtrArray *cpus, unsigned level);

/* NULL if the CPU has no high-bandwidth memory. */
hwloc_obj_t node_shape_hbm(hwloc_topology_t topology, hwloc_obj_t cpu);
