#include "keeper/node_topology.h"

#include <glib.h>
#include <hwloc.h>

/* Plugins would load GPU drivers and libxml2, and the x86 back end would visit every core in turn. */
static void choose_components(void)
{
    g_setenv("HWLOC_PLUGINS_PATH", "", TRUE);
    g_setenv("HWLOC_COMPONENTS", "-x86", FALSE);
    g_setenv("HWLOC_HIDE_ERRORS", "2", TRUE);
}

static void keep_only_cpu_model(hwloc_obj_t object)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < object->infos_count; i++) {
        if (!strcmp(object->infos[i].name, "CPUModel")) {
            object->infos[kept++] = object->infos[i];
        } else {
            free(object->infos[i].name);
            free(object->infos[i].value);
        }
    }
    object->infos_count = kept;
}

/* Host names, serial numbers and exact memory sizes differ from node to node. */
static void forget_individual_traits(hwloc_obj_t object)
{
    keep_only_cpu_model(object);
    if (object->type == HWLOC_OBJ_NUMANODE) {
        object->attr->numanode.local_memory = 0;
        object->attr->numanode.page_types_len = 0;
    }
    for (hwloc_obj_t child = object->first_child; child; child = child->next_sibling)
        forget_individual_traits(child);
    for (hwloc_obj_t child = object->memory_first_child; child; child = child->next_sibling)
        forget_individual_traits(child);
}

static hwloc_obj_t first_bound_cpu(hwloc_topology_t machine)
{
    hwloc_bitmap_t bound = hwloc_bitmap_alloc();
    hwloc_obj_t cpu = NULL;
    if (bound && hwloc_get_cpubind(machine, bound, HWLOC_CPUBIND_THREAD) == 0)
        cpu = hwloc_get_pu_obj_by_os_index(machine, hwloc_bitmap_first(bound));
    hwloc_bitmap_free(bound);
    return cpu ? cpu : hwloc_get_obj_by_type(machine, HWLOC_OBJ_PU, 0);
}

static void list_caches(struct node_topology *topology, hwloc_topology_t machine)
{
    for (hwloc_obj_t object = first_bound_cpu(machine); object; object = object->parent) {
        if (!hwloc_obj_type_is_dcache(object->type) || topology->cache_count == MAX_NODE_CACHES)
            continue;
        const struct hwloc_cache_attr_s *cache = &object->attr->cache;
        if (cache->size)
            topology->caches[topology->cache_count++] =
                (struct caches_row){.level = cache->depth,
                                    .bytes = cache->size,
                                    .line_bytes = cache->linesize,
                                    .ways = MAX(cache->associativity, 0),
                                    .cpus = hwloc_bitmap_weight(object->cpuset)};
    }
}

static void export_xml(struct node_topology *topology, hwloc_topology_t machine)
{
#if HWLOC_API_VERSION >= 0x20100
    hwloc_topology_allow(machine, NULL, NULL, HWLOC_ALLOW_FLAG_ALL);
#endif
    hwloc_distances_remove(machine);
    forget_individual_traits(hwloc_get_root_obj(machine));
    char *xml;
    int bytes;
    if (hwloc_topology_export_xmlbuffer(machine, &xml, &bytes, 0) == 0) {
        topology->xml = g_strndup(xml, bytes);
        hwloc_free_xmlbuffer(machine, xml);
    }
}

void node_topology_load(struct node_topology *topology)
{
    *topology = (struct node_topology){0};
    choose_components();
    hwloc_topology_t machine;
    if (hwloc_topology_init(&machine) != 0)
        return;
    hwloc_topology_set_flags(machine, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
    if (hwloc_topology_load(machine) == 0) {
        list_caches(topology, machine);
        export_xml(topology, machine);
    }
    hwloc_topology_destroy(machine);
}

void node_topology_clear(struct node_topology *topology)
{
    g_free(topology->xml);
}
