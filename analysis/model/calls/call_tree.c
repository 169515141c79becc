#include "analysis/model/calls/call_tree.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/calls/call_builder.h"

#include <string.h>

/* The collector's paths are shorter. A file with deeper ones must not exhaust the stack. */
#define MAX_NODE_DEPTH 2048

/* spot's own start takes less. */
#define LEAST_UNPROFILED_NS 10000000

/* Where a path of the profile leads: into a node, and on through one of its call instructions. */
struct path_end {
    uint64_t path;
    struct call_node *node;
    uint64_t site;
    bool is_incomplete;
};

static void destroy_function(void *data)
{
    struct call_function *function = data;
    g_ptr_array_unref(function->callers);
    g_ptr_array_unref(function->callees);
    g_free(function);
}

static void clear_node(void *node)
{
    g_clear_pointer(&((struct call_node *)node)->children, g_ptr_array_unref);
}

static struct call_arc *arc_between(struct call_tree *tree, struct call_function *caller,
                                    struct call_function *callee, uint64_t site)
{
    site = tree->builder->selection.by_site ? site : 0;
    struct call_arc *arc =
        SLOT(tree->builder->arcs, struct call_arc, site, (uintptr_t)caller, (uintptr_t)callee);
    if (arc->caller)
        return arc;
    *arc = (struct call_arc){caller, callee, site, .calls = {.calls = NAN}};
    g_ptr_array_add(tree->arcs, arc);
    return arc;
}

static struct call_node *child_at(struct call_tree *tree, const struct path_end *from,
                                  struct call_function *function)
{
    if (function->is_stand_in && from->node->function == function)
        return from->node;
    struct call_node *parent = from->node->depth < MAX_NODE_DEPTH ? from->node : from->node->parent;
    uint64_t site = tree->builder->selection.by_site ? from->site : 0;
    struct call_node *node =
        SLOT(tree->builder->nodes, struct call_node, site, (uintptr_t)parent, (uintptr_t)function);
    if (node->parent)
        return node;
    *node = (struct call_node){parent, function, site, .depth = parent->depth + 1};
    node->arc = parent->function ? arc_between(tree, parent->function, function, site) : NULL;
    if (!parent->children)
        parent->children = g_ptr_array_new();
    g_ptr_array_add(parent->children, node);
    return node;
}

static struct path_end position_of(struct call_tree *tree, uint64_t path)
{
    struct tree_builder *builder = tree->builder;
    struct path_end position = {.node = tree->root};
    g_autoptr(GPtrArray) new_rows = g_ptr_array_new();
    while (path) {
        const struct path_end *known = g_hash_table_lookup(builder->positions, &path);
        struct paths_row *row = known ? NULL : FIND_ROW(builder->run, paths, .path = path);
        if (known)
            position = *known;
        if (!row)
            break;
        g_ptr_array_add(new_rows, row);
        path = row->parent;
    }
    for (size_t i = new_rows->len; i-- > 0;) {
        const struct paths_row *row = new_rows->pdata[i];
        struct call_function *caller = row->code ? call_functions_at(tree, row->code)
                                                 : call_functions_stand_in(tree, STAND_IN_UNKNOWN_CALLS);
        position = (struct path_end){row->path, child_at(tree, &position, caller), row->code,
                                     position.is_incomplete || !row->code};
        g_hash_table_add(builder->positions, memcpy(g_new(struct path_end, 1), &position, sizeof position));
    }
    return position;
}

static bool is_selected(const struct call_tree *tree, uint64_t rank, uint64_t thread)
{
    const struct call_selection *selection = &tree->builder->selection;
    return (selection->rank == EVERY_ID || selection->rank == rank) &&
           (selection->thread == EVERY_ID || selection->thread == thread);
}

static struct call_function *innermost(struct call_tree *tree, uint64_t path, uint64_t code,
                                       uint64_t activity)
{
    if (code)
        return call_functions_at(tree, code);
    if (activity == ACTIVITY_OPENMP_WAIT || activity == ACTIVITY_OPENMP_IDLE)
        return call_functions_stand_in(tree, activity == ACTIVITY_OPENMP_WAIT ? STAND_IN_OPENMP_WAIT
                                                                              : STAND_IN_OPENMP_IDLE);
    return call_functions_stand_in(tree, path ? STAND_IN_UNKNOWN_CODE : STAND_IN_UNATTRIBUTED);
}

static void add_at(struct call_tree *tree, uint64_t path, uint64_t code, uint64_t activity,
                   const struct call_figures *figures)
{
    struct call_function *function = innermost(tree, path, code, activity);
    /* Time in spot's wrappers stands by itself, as it is no part of their callers' cost. */
    struct path_end position = position_of(tree, function->place.function_id == STAND_IN_SPOT ? 0 : path);
    call_figures_add(&child_at(tree, &position, function)->self, figures);
    if (position.is_incomplete || (!code && !path))
        tree->incomplete_samples += figures->samples;
}

static void add_samples_and_waits(struct call_tree *tree, const struct run *run)
{
    FOR_EACH_ROW (run, samples, row) {
        tree->has_energy |= row->energy_uj != 0;
        if (is_selected(tree, row->rank, row->thread))
            add_at(tree, row->path, row->code, row->activity,
                   &(struct call_figures){.samples = (double)row->samples,
                                          .cpu_s = (double)row->time_ns / 1e9,
                                          .energy_j = (double)row->energy_uj / 1e6});
    }
    FOR_EACH_ROW (run, waits, row)
        if (is_selected(tree, row->rank, row->thread) && (row->blocked_ns || row->preempted_ns))
            add_at(tree, row->path, row->code, row->activity,
                   &(struct call_figures){.wait_s = (double)row->blocked_ns / 1e9,
                                          .preempted_s = (double)row->preempted_ns / 1e9,
                                          .voluntary_switches = (double)row->voluntary_switches,
                                          .involuntary_switches = (double)row->involuntary_switches});
}

static void add_unprofiled_time(struct call_tree *tree, const struct run *run)
{
    struct path_end root = {.node = tree->root};
    FOR_EACH_ROW (run, ranks, rank)
        if (rank->unprofiled_ns >= LEAST_UNPROFILED_NS && is_selected(tree, rank->rank, EVERY_ID))
            child_at(tree, &root, call_functions_stand_in(tree, STAND_IN_OTHER_THREADS))->self.cpu_s +=
                (double)rank->unprofiled_ns / 1e9;
}

static void count_calls(struct call_count *sum, const struct run *run, const struct calls_row *row)
{
    sum->calls = or_else(sum->calls, 0) + (double)row->calls;
    const struct instructions_row *site =
        FIND_ROW(run, instructions, .rank = row->rank, .thread = row->thread, .code = row->site);
    if (site)
        sum->error += (double)row->calls *
                      (hypot((double)site->scatter, (double)site->doubt) / MAX((double)site->executions, 1));
}

static void add_calls(struct call_tree *tree, const struct run *run)
{
    const struct call_selection *selection = &tree->builder->selection;
    if (selection->thread != EVERY_ID && run_sums_threads(run, selection->rank))
        return;
    FOR_EACH_ROW (run, calls, row) {
        if (!is_selected(tree, row->rank, row->thread) || !row->calls || !row->site || !row->target)
            continue;
        struct call_function *callee = call_functions_callee(tree, row);
        if (!callee)
            continue;
        count_calls(&callee->calls, run, row);
        count_calls(&arc_between(tree, call_functions_at(tree, row->site), callee, row->site)->calls, run,
                    row);
    }
}

/* g_int64_hash takes only the low half, which for code is the same in many modules. */
static guint hash_id(const void *key)
{
    return (guint)id_mix(0, *(const uint64_t *)key);
}

struct call_tree *call_tree_create(const struct run *run, struct call_selection selection)
{
    struct call_tree *tree = g_new(struct call_tree, 1);
    *tree = (struct call_tree){.root = g_new0(struct call_node, 1),
                               .nodes = g_ptr_array_new_with_free_func(clear_node),
                               .functions = g_ptr_array_new_with_free_func(destroy_function),
                               .arcs = g_ptr_array_new(),
                               .builder = g_new(struct tree_builder, 1)};
    *tree->builder =
        (struct tree_builder){.run = run,
                              .selection = selection,
                              .functions = g_hash_table_new(hash_id, g_int64_equal),
                              .codes = g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL),
                              .positions = g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL),
                              .nodes = slots_create(),
                              .arcs = slots_create()};
    add_samples_and_waits(tree, run);
    add_unprofiled_time(tree, run);
    add_calls(tree, run);
    call_totals_settle(tree);
    return tree;
}

void call_tree_destroy(struct call_tree *tree)
{
    clear_node(tree->root);
    g_free(tree->root);
    g_ptr_array_unref(tree->nodes);
    g_ptr_array_unref(tree->functions);
    g_ptr_array_unref(tree->arcs);
    struct tree_builder *builder = tree->builder;
    GHashTable *tables[] = {builder->functions, builder->codes, builder->positions, builder->nodes,
                            builder->arcs};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_free(builder);
    g_free(tree);
}
