#include "roofs/node_shape.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

hwloc_obj_t node_shape_cache(hwloc_obj_t cpu, unsigned level)
{
    hwloc_obj_t cache = cpu;
    while (cache && !(hwloc_obj_type_is_dcache(cache->type) && cache->attr->cache.depth == level))
        cache = cache->parent;
    return cache && cache->attr->cache.size ? cache : NULL;
}

double node_shape_cache_share_bytes(const GPtrArray *cpus, unsigned level)
{
    double least = INFINITY;
    for (guint i = 0; i < cpus->len; i++) {
        hwloc_obj_t cache = node_shape_cache(cpus->pdata[i], level);
        unsigned sharers = 0;
        for (guint j = 0; j < cpus->len; j++)
            sharers += node_shape_cache(cpus->pdata[j], level) == cache;
        least = fmin(least, cache ? (double)cache->attr->cache.size / sharers : 0);
    }
    return least;
}

hwloc_obj_t node_shape_hbm(hwloc_topology_t topology, hwloc_obj_t cpu)
{
    for (hwloc_obj_t node = NULL; (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
        if (node->subtype && (strcmp(node->subtype, "HBM") == 0 || strcmp(node->subtype, "MCDRAM") == 0) &&
            hwloc_bitmap_isincluded(cpu->cpuset, node->cpuset))
            return node;
    return NULL;
}

/* Inside a cgroup hwloc shows only a part of the node. */
double node_shape_cores(hwloc_topology_t topology)
{
    double cpus = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU),
           cores = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE);
    return round(fmax((double)sysconf(_SC_NPROCESSORS_ONLN), cpus) * (cores > 0 ? cores / cpus : 1));
}

static void take_evenly(GPtrArray *chosen, const GPtrArray *cpus, guint count)
{
    count = MIN(count, cpus->len);
    for (guint i = 0; i < count; i++)
        g_ptr_array_add(chosen, cpus->pdata[(size_t)i * cpus->len / count]);
}

GPtrArray *node_shape_choose_cpus(hwloc_topology_t topology, unsigned threads)
{
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    if (hwloc_get_cpubind(topology, allowed, HWLOC_CPUBIND_PROCESS) != 0)
        hwloc_bitmap_fill(allowed);
    g_autoptr(GPtrArray) firsts = g_ptr_array_new();
    g_autoptr(GPtrArray) siblings = g_ptr_array_new();
    hwloc_obj_t last_core = NULL;
    for (hwloc_obj_t cpu = NULL;
         (cpu = hwloc_get_next_obj_inside_cpuset_by_type(topology, allowed, HWLOC_OBJ_PU, cpu));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu);
        g_ptr_array_add(core && core == last_core ? siblings : firsts, cpu);
        last_core = core;
    }
    hwloc_bitmap_free(allowed);
    GPtrArray *chosen = g_ptr_array_new();
    take_evenly(chosen, firsts, threads ? threads : firsts->len);
    take_evenly(chosen, siblings, threads ? threads - chosen->len : 0);
    return chosen;
}
