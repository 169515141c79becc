/* Adds up a call tree, and sorts it. */
#include "analysis/base/numbers.h"
#include "analysis/model/calls/call_builder.h"
#include "common/arrays.h"

void call_figures_add(struct call_figures *sum, const struct call_figures *part)
{
    sum->samples += part->samples;
    sum->cpu_s += part->cpu_s;
    sum->energy_j += part->energy_j;
    sum->wait_s += part->wait_s;
    sum->preempted_s += part->preempted_s;
    sum->voluntary_switches += part->voluntary_switches;
    sum->involuntary_switches += part->involuntary_switches;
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
    return compare_figures(&((const struct call_node *)a)->total, &((const struct call_node *)b)->total);
}

static int compare_arcs(const void *a, const void *b)
{
    return compare_figures(&((const struct call_arc *)a)->total, &((const struct call_arc *)b)->total);
}

static int compare_functions(const void *a, const void *b)
{
    const struct call_function *first = a, *second = b;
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
        call_figures_add(&node->total, &child->total);
    }
    if (node->children)
        sort_items(node->children, compare_nodes);
    if (node->arc && --node->arc->active == 0)
        call_figures_add(&node->arc->total, &node->total);
    if (function)
        call_figures_add(&function->self, &node->self);
    if (function && --function->active == 0)
        call_figures_add(&function->total, &node->total);
}

static void list_descendants(const struct call_node *node, GPtrArray *nodes)
{
    for (size_t i = 0; node->children && i < node->children->len; i++) {
        g_ptr_array_add(nodes, node->children->pdata[i]);
        list_descendants(node->children->pdata[i], nodes);
    }
}

void call_totals_settle(struct call_tree *tree)
{
    sum_up(tree->root);
    list_descendants(tree->root, tree->nodes);
    sort_items(tree->functions, compare_functions);
    sort_items(tree->arcs, compare_arcs);
    FOR_EACH_IN (tree->arcs, struct call_arc, arc) {
        g_ptr_array_add(arc->caller->callees, arc);
        g_ptr_array_add(arc->callee->callers, arc);
    }
}
