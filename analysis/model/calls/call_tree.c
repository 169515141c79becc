#include "analysis/model/calls/call_tree.h"

#include "analysis/base/numbers.h"
#include "analysis/model/cache/count_errors.h"

#include <string.h>

/* The collector's paths are shorter. A file with deeper ones must not exhaust the stack. */
#define MAX_DEPTH 2048

/* spot's own start takes less. */
#define LEAST_UNPROFILED_NS 10000000

#define WRAPPER_PREFIX "spot_wrap_"

/* No module has the id 0, so these are no function's. */
enum stand_in {
    UNKNOWN_CODE,
    UNKNOWN_CALLS,
    UNATTRIBUTED,
    SPOT_ITSELF,
    OPENMP_WAIT,
    OPENMP_IDLE,
    OPENMP_RUNTIME,
    OTHER_THREADS
};
static const char *const stand_in_names[] = {"(unknown)",        "(unknown calls)", "(unattributed)",
                                             "(spot)",           "(OpenMP wait)",   "(OpenMP idle)",
                                             "(OpenMP runtime)", "(other threads)"};

/* Where a path of the profile leads: into a node, and on through one of its call instructions. */
struct position {
    uint64_t path;
    struct call_node *node;
    uint64_t site;
    bool is_incomplete;
};

struct known_code {
    uint64_t code;
    struct call_function *function;
};

struct tree_builder {
    const struct run *run;
    struct call_selection selection;
    GHashTable *functions, *codes, *positions; /* by id */
    GHashTable *nodes, *arcs;                  /* by their first three members */
};

struct link {
    const void *from, *to;
    uint64_t site;
};
_Static_assert(offsetof(struct call_node, site) == offsetof(struct link, site), "a node starts with a link");
_Static_assert(offsetof(struct call_arc, site) == offsetof(struct link, site), "an arc starts with a link");

static guint hash_link(const void *key)
{
    struct link link;
    memcpy(&link, key, sizeof link);
    return (guint)id_mix(id_mix((uintptr_t)link.from, (uintptr_t)link.to), link.site);
}

static gboolean links_equal(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct link)) == 0;
}

static void destroy_function(void *data)
{
    struct call_function *function = data;
    g_ptr_array_unref(function->callers);
    g_ptr_array_unref(function->callees);
    g_free(function);
}

static void destroy_node(void *data)
{
    struct call_node *node = data;
    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node);
}

static struct call_function *function_of_place(struct call_tree *tree, struct place place)
{
    struct call_function *function = g_hash_table_lookup(tree->builder->functions, &place.function_id);
    if (function)
        return function;
    function = g_new(struct call_function, 1);
    *function = (struct call_function){
        .place = place, .calls = {.calls = NAN}, .callers = g_ptr_array_new(), .callees = g_ptr_array_new()};
    g_hash_table_insert(tree->builder->functions, &function->place.function_id, function);
    g_ptr_array_add(tree->functions, function);
    return function;
}

static struct call_function *stand_in(struct call_tree *tree, enum stand_in which)
{
    struct place place = {.function_id = which,
                          .function = stand_in_names[which],
                          .inlined = "",
                          .file = "",
                          .module = "",
                          .module_kind = MODULE_LIBRARY};
    struct call_function *function = function_of_place(tree, place);
    function->is_stand_in = true;
    return function;
}

static struct place function_place(const struct run *run, uint64_t code)
{
    struct place place = place_of_code(run, code);
    return FIND_ROW(run, functions, .function = place.function_id) ? place_of_function(run, place.function_id)
                                                                   : place;
}

static bool has_symbol(const struct run *run, uint64_t function)
{
    const struct functions_row *row = FIND_ROW(run, functions, .function = function);
    return row && *run_text(run, row->symbol);
}

static struct call_function *function_at(struct call_tree *tree, uint64_t code)
{
    struct known_code *known = g_hash_table_lookup(tree->builder->codes, &code);
    if (known)
        return known->function;
    struct place place = function_place(tree->builder->run, code);
    known = g_new(struct known_code, 1);
    known->code = code;
    if (!code_module(place.function_id))
        known->function = stand_in(tree, UNKNOWN_CODE);
    else if (place.module_kind == MODULE_SPOT)
        known->function = stand_in(tree, SPOT_ITSELF);
    else if (place.module_kind == MODULE_OPENMP && !has_symbol(tree->builder->run, place.function_id))
        known->function = stand_in(tree, OPENMP_RUNTIME);
    else
        known->function = function_of_place(tree, place);
    g_hash_table_add(tree->builder->codes, known);
    return known->function;
}

static struct call_arc *arc_between(struct call_tree *tree, struct call_function *caller,
                                    struct call_function *callee, uint64_t site)
{
    struct call_arc key = {caller, callee, tree->builder->selection.by_site ? site : 0,
                           .calls = {.calls = NAN}};
    struct call_arc *arc = g_hash_table_lookup(tree->builder->arcs, &key);
    if (arc)
        return arc;
    arc = g_new(struct call_arc, 1);
    *arc = key;
    g_hash_table_add(tree->builder->arcs, arc);
    g_ptr_array_add(tree->arcs, arc);
    return arc;
}

static struct call_node *child_at(struct call_tree *tree, const struct position *from,
                                  struct call_function *function)
{
    if (function->is_stand_in && from->node->function == function)
        return from->node;
    struct call_node *parent = from->node->depth < MAX_DEPTH ? from->node : from->node->parent;
    struct call_node key = {parent, function, tree->builder->selection.by_site ? from->site : 0,
                            .depth = parent->depth + 1};
    struct call_node *node = g_hash_table_lookup(tree->builder->nodes, &key);
    if (node)
        return node;
    node = g_new(struct call_node, 1);
    *node = key;
    node->arc = parent->function ? arc_between(tree, parent->function, function, key.site) : NULL;
    g_hash_table_add(tree->builder->nodes, node);
    if (!parent->children)
        parent->children = g_ptr_array_new();
    g_ptr_array_add(parent->children, node);
    return node;
}

static struct position position_of(struct call_tree *tree, uint64_t path)
{
    struct tree_builder *builder = tree->builder;
    struct position position = {.node = tree->root};
    g_autoptr(GPtrArray) new_rows = g_ptr_array_new();
    while (path) {
        const struct position *known = g_hash_table_lookup(builder->positions, &path);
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
        struct call_function *caller =
            row->code ? function_at(tree, row->code) : stand_in(tree, UNKNOWN_CALLS);
        position = (struct position){row->path, child_at(tree, &position, caller), row->code,
                                     position.is_incomplete || !row->code};
        struct position *kept = g_new(struct position, 1);
        *kept = position;
        g_hash_table_add(builder->positions, kept);
    }
    return position;
}

static void add_figures(struct call_figures *sum, const struct call_figures *part)
{
    sum->samples += part->samples;
    sum->cpu_s += part->cpu_s;
    sum->energy_j += part->energy_j;
    sum->wait_s += part->wait_s;
    sum->preempted_s += part->preempted_s;
    sum->voluntary_switches += part->voluntary_switches;
    sum->involuntary_switches += part->involuntary_switches;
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
        return function_at(tree, code);
    if (activity == ACTIVITY_OPENMP_WAIT || activity == ACTIVITY_OPENMP_IDLE)
        return stand_in(tree, activity == ACTIVITY_OPENMP_WAIT ? OPENMP_WAIT : OPENMP_IDLE);
    return stand_in(tree, path ? UNKNOWN_CODE : UNATTRIBUTED);
}

static void add_at(struct call_tree *tree, uint64_t path, uint64_t code, uint64_t activity,
                   const struct call_figures *figures)
{
    struct call_function *function = innermost(tree, path, code, activity);
    /* Time in spot's wrappers stands by itself, as it is no part of their callers' cost. */
    struct position position = position_of(tree, function->place.function_id == SPOT_ITSELF ? 0 : path);
    add_figures(&child_at(tree, &position, function)->self, figures);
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
    struct position root = {.node = tree->root};
    FOR_EACH_ROW (run, ranks, rank)
        if (rank->unprofiled_ns >= LEAST_UNPROFILED_NS && is_selected(tree, rank->rank, EVERY_ID))
            child_at(tree, &root, stand_in(tree, OTHER_THREADS))->self.cpu_s +=
                (double)rank->unprofiled_ns / 1e9;
}

/* MPI libraries name each function twice, as MPI_Send and PMPI_Send. */
static bool is_called(const struct call_function *function, const char *name)
{
    const char *own = function->place.function;
    return strcmp(own + (g_ascii_strncasecmp(own, "PMPI_", strlen("PMPI_")) == 0), name) == 0;
}

/* libc and the loader reach a wrapper only to allocate. Otherwise they are running libspot's own handlers. */
static bool is_own_business(const struct place *site, const char *name)
{
    static const char *const allocators[] = {"malloc", "calloc", "realloc", "free", "memalign", NULL};
    return place_is_in_libc(site) && !g_strv_contains(allocators, name);
}

/* A call of one of spot's wrappers stands for a call of the library function that has its name. NULL if the
 * call is none of the program's. */
static struct call_function *callee_of(struct call_tree *tree, const struct calls_row *call)
{
    struct place site = function_place(tree->builder->run, call->site);
    struct place place = function_place(tree->builder->run, call->target);
    if (site.module_kind == MODULE_SPOT)
        return NULL;
    if (place.module_kind != MODULE_SPOT)
        return function_at(tree, call->target);
    if (g_str_has_prefix(place.function, WRAPPER_PREFIX))
        place.function += strlen(WRAPPER_PREFIX);
    if (is_own_business(&site, place.function))
        return NULL;
    for (size_t i = 0; i < tree->functions->len; i++) {
        struct call_function *function = tree->functions->pdata[i];
        if (function->place.module_kind != MODULE_PROGRAM && is_called(function, place.function))
            return function;
    }
    place.module = place.file = "";
    place.line = 0;
    return function_of_place(tree, place);
}

static void count_calls(struct call_count *sum, const struct run *run, const struct calls_row *row)
{
    sum->calls = or_else(sum->calls, 0) + (double)row->calls;
    sum->error += count_errors_of_calls(run, row);
}

static void add_calls(struct call_tree *tree, const struct run *run)
{
    const struct call_selection *selection = &tree->builder->selection;
    if (selection->thread != EVERY_ID && run_sums_threads(run, selection->rank))
        return;
    FOR_EACH_ROW (run, calls, row) {
        if (!is_selected(tree, row->rank, row->thread) || !row->calls || !row->site || !row->target)
            continue;
        struct call_function *callee = callee_of(tree, row);
        if (!callee)
            continue;
        count_calls(&callee->calls, run, row);
        count_calls(&arc_between(tree, function_at(tree, row->site), callee, row->site)->calls, run, row);
    }
}

double call_figures_weight(const struct call_figures *figures)
{
    return figures->cpu_s + figures->wait_s + figures->preempted_s;
}

static int compare_figures(const struct call_figures *a, const struct call_figures *b)
{
    int order = compare_falling(a->cpu_s, b->cpu_s);
    return order ? order : compare_falling(call_figures_weight(a), call_figures_weight(b));
}

static int compare_nodes(const void *a, const void *b)
{
    return compare_figures(&(*(struct call_node *const *)a)->total, &(*(struct call_node *const *)b)->total);
}

static int compare_arcs(const void *a, const void *b)
{
    return compare_figures(&(*(struct call_arc *const *)a)->total, &(*(struct call_arc *const *)b)->total);
}

static int compare_functions(const void *a, const void *b)
{
    const struct call_function *first = *(struct call_function *const *)a;
    const struct call_function *second = *(struct call_function *const *)b;
    int order = compare_figures(&first->self, &second->self);
    return order ? order : compare_figures(&first->total, &second->total);
}

/* A function or an arc takes the total of its outermost place on each path, so recursion counts once. */
static void sum_up(struct call_node *node)
{
    struct call_function *function = node->function;
    if (function)
        function->active++;
    if (node->arc)
        node->arc->active++;
    node->total = node->self;
    for (size_t i = 0; node->children && i < node->children->len; i++) {
        struct call_node *child = node->children->pdata[i];
        sum_up(child);
        add_figures(&node->total, &child->total);
    }
    if (node->children)
        g_ptr_array_sort(node->children, compare_nodes);
    if (node->arc && --node->arc->active == 0)
        add_figures(&node->arc->total, &node->total);
    if (function)
        add_figures(&function->self, &node->self);
    if (function && --function->active == 0)
        add_figures(&function->total, &node->total);
}

static void list_descendants(const struct call_node *node, GPtrArray *nodes)
{
    for (size_t i = 0; node->children && i < node->children->len; i++) {
        g_ptr_array_add(nodes, node->children->pdata[i]);
        list_descendants(node->children->pdata[i], nodes);
    }
}

static void put_in_order(struct call_tree *tree)
{
    list_descendants(tree->root, tree->nodes);
    g_ptr_array_sort(tree->functions, compare_functions);
    g_ptr_array_sort(tree->arcs, compare_arcs);
    for (size_t i = 0; i < tree->arcs->len; i++) {
        struct call_arc *arc = tree->arcs->pdata[i];
        g_ptr_array_add(arc->caller->callees, arc);
        g_ptr_array_add(arc->callee->callers, arc);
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
                               .nodes = g_ptr_array_new_with_free_func(destroy_node),
                               .functions = g_ptr_array_new_with_free_func(destroy_function),
                               .arcs = g_ptr_array_new_with_free_func(g_free),
                               .builder = g_new(struct tree_builder, 1)};
    *tree->builder =
        (struct tree_builder){.run = run,
                              .selection = selection,
                              .functions = g_hash_table_new(hash_id, g_int64_equal),
                              .codes = g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL),
                              .positions = g_hash_table_new_full(hash_id, g_int64_equal, g_free, NULL),
                              .nodes = g_hash_table_new(hash_link, links_equal),
                              .arcs = g_hash_table_new(hash_link, links_equal)};
    add_samples_and_waits(tree, run);
    add_unprofiled_time(tree, run);
    add_calls(tree, run);
    sum_up(tree->root);
    put_in_order(tree);
    return tree;
}

void call_tree_destroy(struct call_tree *tree)
{
    struct tree_builder *builder = tree->builder;
    GHashTable *tables[] = {builder->functions, builder->codes, builder->positions, builder->nodes,
                            builder->arcs};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        g_hash_table_unref(tables[i]);
    g_free(builder);
    destroy_node(tree->root);
    g_ptr_array_unref(tree->nodes);
    g_ptr_array_unref(tree->functions);
    g_ptr_array_unref(tree->arcs);
    g_free(tree);
}

const struct call_function *call_tree_function_at(const struct call_tree *tree, uint64_t code)
{
    const struct known_code *known = g_hash_table_lookup(tree->builder->codes, &code);
    return known ? known->function : NULL;
}
