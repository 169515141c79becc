#include "analysis/model/run/placement.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/topology.h"
#include "common/arrays.h"
#include "profile/spread.h"

#include <hwloc.h>
#include <string.h>

/* A list from a damaged profile must not make hwloc allocate gigabytes. */
#define MAX_CPU_DIGITS 5

struct placed_thread {
    const struct threads_row *row;
    hwloc_bitmap_t cpus;
    uint64_t cpus_text;
    double wall_s, cpu_s, preempted_s;
};

struct node_threads {
    const struct ranks_row *rank; /* any of its ranks */
    GArray *threads;
};

static void clear_thread(void *thread)
{
    hwloc_bitmap_free(((struct placed_thread *)thread)->cpus);
}

static void destroy_node(void *pointer)
{
    struct node_threads *node = pointer;
    g_array_unref(node->threads);
    g_free(node);
}

static void destroy_crowd(void *crowd)
{
    g_free(((struct crowd *)crowd)->cpu_list);
    g_free(crowd);
}

static void destroy_topology(void *topology)
{
    if (topology)
        hwloc_topology_destroy(topology);
}

/* NULL unless it is a finite list. */
static hwloc_bitmap_t parse_cpus(const char *list)
{
    for (const char *number = list;; number++) {
        size_t digits = strspn(number, "0123456789");
        number += digits;
        if (digits == 0 || digits > MAX_CPU_DIGITS || (*number && *number != ',' && *number != '-'))
            return NULL;
        if (!*number)
            break;
    }
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (hwloc_bitmap_list_sscanf(cpus, list) == 0)
        return cpus;
    hwloc_bitmap_free(cpus);
    return NULL;
}

/* Without a topology each CPU counts as a core. */
static unsigned cores_in(hwloc_topology_t topology, hwloc_const_bitmap_t cpus)
{
    unsigned cores = 0;
    for (hwloc_obj_t core = NULL;
         topology && (core = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_CORE, core));)
        cores += hwloc_bitmap_intersects(core->cpuset, cpus);
    return cores ? cores : (unsigned)hwloc_bitmap_weight(cpus);
}

/* A folded run keeps only each rank's time without a CPU, so its threads share it by their CPU time. */
static double preempted_per_cpu_s(const struct run *run, uint64_t rank)
{
    double cpu_ns = 0;
    for (uint64_t number = 0;; number++) {
        const struct threads_row *thread = FIND_ROW(run, threads, .rank = rank, .thread = number);
        if (!thread)
            break;
        cpu_ns += thread->cpu_ns;
    }
    return share_or_zero(RANK_TOTAL(run, rank, waits, preempted_ns), cpu_ns);
}

static void *gather_nodes(struct report *report)
{
    const struct run *run = report->run;
    GHashTable *nodes = g_hash_table_new_full(NULL, NULL, NULL, destroy_node);
    const struct ranks_row *rank = NULL;
    double preempted_per_cpu = 0;
    FOR_EACH_ROW (run, threads, row) {
        if (!rank || rank->rank != row->rank) {
            rank = FIND_ROW(run, ranks, .rank = row->rank);
            preempted_per_cpu = preempted_per_cpu_s(run, row->rank);
        }
        if (!rank || !thread_works(run, row))
            continue;
        struct placed_thread thread = {.row = row,
                                       .cpus_text = row->cpus ? row->cpus : rank->cpus,
                                       .wall_s = rank->recorded_ns / 1e9,
                                       .cpu_s = row->cpu_ns / 1e9,
                                       .preempted_s = row->cpu_ns / 1e9 * preempted_per_cpu};
        thread.cpus = parse_cpus(run_text(run, thread.cpus_text));
        if (!thread.cpus)
            continue;
        struct node_threads *node = g_hash_table_lookup(nodes, GSIZE_TO_POINTER(rank->host));
        if (!node) {
            node = g_new(struct node_threads, 1);
            *node = (struct node_threads){rank, g_array_new(false, false, sizeof thread)};
            g_array_set_clear_func(node->threads, clear_thread);
            g_hash_table_insert(nodes, GSIZE_TO_POINTER(rank->host), node);
        }
        g_array_append_val(node->threads, thread);
    }
    return nodes;
}

/* The values are struct node_threads. The report owns the table. */
static GHashTable *nodes_of(struct report *report)
{
    static const struct model_kind kind = {gather_nodes, (GDestroyNotify)g_hash_table_unref};
    return report_model(report, &kind);
}

static void add_crowd(GPtrArray *crowds, struct crowd crowd, const struct node_threads *node,
                      hwloc_topology_t topology, hwloc_const_bitmap_t cpus)
{
    FOR_EACH_ELEMENT (node->threads, const struct placed_thread, thread) {
        if (!hwloc_bitmap_isincluded(thread->cpus, cpus))
            continue;
        crowd.threads++;
        crowd.wall_s += thread->wall_s;
        crowd.cpu_s += thread->cpu_s;
        crowd.preempted_s += thread->preempted_s;
    }
    crowd.cpus = hwloc_bitmap_weight(cpus);
    crowd.cores = cores_in(topology, cpus);
    if (crowd.threads <= crowd.cores || hwloc_bitmap_list_asprintf(&crowd.cpu_list, cpus) < 0)
        return;
    g_ptr_array_add(crowds, memcpy(g_new(struct crowd, 1), &crowd, sizeof crowd));
}

/* Tries each thread's CPUs, and the whole core of a thread that is bound to one CPU. */
static void examine_node(GPtrArray *crowds, const struct run *run, const struct node_threads *node,
                         hwloc_topology_t topology)
{
    hwloc_bitmap_t used = hwloc_bitmap_alloc();
    FOR_EACH_ELEMENT (node->threads, struct placed_thread, thread)
        hwloc_bitmap_or(used, used, thread->cpus);
    struct crowd crowd = {.host = run_text(run, node->rank->host), .node_threads = node->threads->len};
    unsigned used_cores = cores_in(topology, used);
    if (topology)
        hwloc_bitmap_or(used, used, hwloc_topology_get_topology_cpuset(topology));
    crowd.node_cores = MAX(cores_in(topology, used), used_cores);
    crowd.unused_cores = crowd.node_cores - used_cores;
    hwloc_bitmap_free(used);

    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    FOR_EACH_ELEMENT (node->threads, const struct placed_thread, thread) {
        if (!g_hash_table_add(tried, GSIZE_TO_POINTER(thread->cpus_text)))
            continue;
        add_crowd(crowds, crowd, node, topology, thread->cpus);
        hwloc_obj_t cpu = topology ? hwloc_get_obj_covering_cpuset(topology, thread->cpus) : NULL;
        hwloc_obj_t core = cpu ? hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, cpu) : NULL;
        if (core && !hwloc_bitmap_isequal(core->cpuset, thread->cpus))
            add_crowd(crowds, crowd, node, topology, core->cpuset);
    }
}

static void *create_topologies(struct report *report G_GNUC_UNUSED)
{
    return g_hash_table_new_full(NULL, NULL, NULL, destroy_topology);
}

/* The report owns the result, which may be NULL. */
static hwloc_topology_t topology_of(struct report *report, const struct node_threads *node)
{
    static const struct model_kind kind = {create_topologies, (GDestroyNotify)g_hash_table_unref};
    GHashTable *topologies = report_model(report, &kind);
    void *key = GSIZE_TO_POINTER(node->rank->topology);
    if (!g_hash_table_contains(topologies, key))
        g_hash_table_insert(topologies, key, topology_from_xml(run_text(report->run, node->rank->topology)));
    return g_hash_table_lookup(topologies, key);
}

GPtrArray *placement_find_crowds(struct report *report)
{
    GPtrArray *crowds = g_ptr_array_new_with_free_func(destroy_crowd);
    g_autoptr(GList) list = g_hash_table_get_values(nodes_of(report));
    for (const GList *each = list; each; each = each->next) {
        const struct node_threads *node = each->data;
        if (node->threads->len > 1)
            examine_node(crowds, report->run, node, topology_of(report, node));
    }
    return crowds;
}

static unsigned caches_in_use(hwloc_topology_t topology, const struct node_threads *node, unsigned level)
{
    unsigned caches = 0;
    int depth = hwloc_get_cache_type_depth(topology, level, HWLOC_OBJ_CACHE_DATA);
    for (hwloc_obj_t cache = NULL;
         depth >= 0 && (cache = hwloc_get_next_obj_by_depth(topology, depth, cache));) {
        bool is_used = false;
        FOR_EACH_ELEMENT (node->threads, struct placed_thread, thread)
            is_used = is_used || hwloc_bitmap_intersects(cache->cpuset, thread->cpus);
        caches += is_used;
    }
    return caches;
}

double placement_cache_sharers(struct report *report, unsigned level)
{
    g_autoptr(GList) list = g_hash_table_get_values(nodes_of(report));
    const struct node_threads *fullest = NULL;
    for (const GList *each = list; each; each = each->next)
        if (!fullest || ((const struct node_threads *)each->data)->threads->len > fullest->threads->len)
            fullest = each->data;
    if (!fullest || fullest->threads->len == 1)
        return fullest ? 1 : 0;
    hwloc_topology_t topology = topology_of(report, fullest);
    unsigned caches = topology ? caches_in_use(topology, fullest, level) : 0;
    return caches ? MAX(1, (double)fullest->threads->len / caches) : 0;
}

int placement_widest_binding(const struct report *report)
{
    int widest = 0;
    FOR_EACH_ROW (report->run, threads, thread) {
        if (!report_keeps(report, thread->rank, thread->thread) || !thread_works(report->run, thread))
            continue;
        hwloc_bitmap_t cpus = parse_cpus(run_text(report->run, thread->cpus));
        if (cpus)
            widest = MAX(widest, hwloc_bitmap_weight(cpus));
        hwloc_bitmap_free(cpus);
    }
    return widest;
}

struct surplus placement_surplus(struct report *report, GHashTable *threads)
{
    struct surplus surplus = {0};
    g_autoptr(GList) list = g_hash_table_get_values(nodes_of(report));
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    for (const GList *each = list; each; each = each->next) {
        const struct node_threads *node = each->data;
        unsigned count = 0;
        hwloc_bitmap_zero(cpus);
        FOR_EACH_ELEMENT (node->threads, const struct placed_thread, thread) {
            if (threads && !g_hash_table_contains(threads, thread->row))
                continue;
            count++;
            hwloc_bitmap_or(cpus, cpus, thread->cpus);
        }
        if (count < 2)
            continue;
        unsigned cores = cores_in(topology_of(report, node), cpus);
        surplus.over_cpus += count - MIN(count, (unsigned)hwloc_bitmap_weight(cpus));
        surplus.over_cores += count - MIN(count, cores);
    }
    hwloc_bitmap_free(cpus);
    return surplus;
}
