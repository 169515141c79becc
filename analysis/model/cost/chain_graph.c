#include "analysis/model/cost/chain_graph.h"

#include "common/arrays.h"

#include <string.h>

#define USUAL_SHARE 0.1     /* of the trips: a rarer instruction is on no chain */
#define FORWARDED_SHARE 0.3 /* of a load's executions: a store that feeds fewer does not hold it up */

static void add_register_needs(struct chain_graph *graph)
{
    int writers[64];
    memset(writers, -1, sizeof writers);
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < graph->count; i++) {
            const struct operations_row *row = graph->nodes[i].operation->row;
            for (uint64_t left = pass ? row->reads | row->addresses : 0; left; left &= left - 1) {
                int bit = __builtin_ctzll(left);
                struct chain_need need = {row->addresses >> bit & 1 ? NEED_ADDRESS
                                          : row->marked >> bit & 1  ? NEED_MARKED
                                                                    : NEED_VALUE,
                                          writers[bit], writers[bit] >= i};
                if (need.from >= 0)
                    g_array_append_val(graph->nodes[i].needs, need);
            }
            for (uint64_t left = row->writes; left; left &= left - 1)
                writers[__builtin_ctzll(left)] = i;
        }
}

static void add_memory_needs(struct chain_graph *graph, forwardings_source forwardings, void *source)
{
    for (int i = 0; i < graph->count; i++) {
        const struct operations_row *row = graph->nodes[i].operation->row;
        const GArray *stores = row->traits & OPERATION_LOADS ? forwardings(source, row->code) : NULL;
        for (guint j = 0; stores && j < stores->len; j++) {
            const struct forwarding *store = &g_array_index(stores, struct forwarding, j);
            for (int from = 0; store->share >= FORWARDED_SHARE && from < graph->count; from++)
                if (graph->nodes[from].operation->row->code == store->store)
                    g_array_append_vals(graph->nodes[i].needs,
                                        &(struct chain_need){NEED_STORED, from, store->back + (from >= i)},
                                        1);
        }
    }
}

/* Tarjan's method. */
static void find_part(struct chain_graph *graph, int at)
{
    struct chain_node *node = &graph->nodes[at];
    node->number = node->low = ++graph->visits;
    node->is_on_stack = true;
    g_array_append_val(graph->stack, at);
    FOR_EACH_ELEMENT (node->needs, const struct chain_need, need) {
        const struct chain_node *from = &graph->nodes[need->from];
        if (!from->number)
            find_part(graph, need->from);
        if (from->is_on_stack)
            node->low = MIN(node->low, from->low);
    }
    while (node->low == node->number && node->is_on_stack) {
        struct chain_node *member = &graph->nodes[g_array_index(graph->stack, int, graph->stack->len - 1)];
        g_array_set_size(graph->stack, graph->stack->len - 1);
        member->is_on_stack = false;
        member->part = at;
    }
}

/* Returns whether a flag changed. */
static bool mark_operation(const struct chain_graph *graph, struct chain_node *node)
{
    struct machine_operation *operation = node->operation, before = *operation;
    bool divisor_varies = false;
    FOR_EACH_ELEMENT (node->needs, const struct chain_need, need) {
        const struct machine_operation *from = graph->nodes[need->from].operation;
        node->is_on_chain |= graph->nodes[need->from].part == node->part;
        operation->varies |= from->varies;
        operation->moves |= from->varies && need->kind == NEED_ADDRESS;
        operation->is_from_data |= from->is_from_data;
        operation->is_indexed |= from->is_from_data && need->kind == NEED_ADDRESS;
        divisor_varies |=
            from->varies && (operation->row->marked ? need->kind == NEED_MARKED : need->kind >= NEED_ADDRESS);
    }
    operation->varies |= node->is_on_chain || operation->row->kind == OPERATION_CALL;
    operation->is_from_data |= operation->moves && operation->row->traits & OPERATION_LOADS;
    operation->has_steady_divisor = is_division(operation) && !divisor_varies;
    return operation->varies != before.varies || operation->is_from_data != before.is_from_data ||
           operation->moves != before.moves;
}

/* The instruction that made a division's divisor, before any copying; -1 if none. */
static int divisor_source(const struct chain_graph *graph, const struct chain_node *division)
{
    int source = -1;
    FOR_EACH_ELEMENT (division->needs, const struct chain_need, need)
        source = need->kind == NEED_MARKED && need->trips_back == 0 ? need->from : source;
    while (source >= 0 && graph->nodes[source].needs->len == 1) {
        const struct operations_row *row = graph->nodes[source].operation->row;
        const struct chain_need *need = &g_array_index(graph->nodes[source].needs, struct chain_need, 0);
        if (row->kind != OPERATION_MOVE || row->traits & OPERATION_LOADS || need->trips_back)
            break;
        source = need->from;
    }
    return source;
}

static void mark_repeated_divisors(const struct chain_graph *graph)
{
    g_autofree bool *divides = g_new0(bool, graph->count);
    for (const struct chain_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        int source = node->operation->row->kind == OPERATION_DIVIDE ? divisor_source(graph, node) : -1;
        if (source < 0)
            continue;
        node->operation->repeats_divisor = divides[source];
        divides[source] = true;
    }
}

struct chain_graph chain_graph_create(const struct machine_body *body, const struct prices *prices,
                                      forwardings_source forwardings, void *source)
{
    struct chain_node *nodes = g_new0(struct chain_node, body->operations->len);
    struct chain_graph graph = {
        .body = body, .prices = prices, .nodes = nodes, .stack = g_array_new(FALSE, FALSE, sizeof(int))};
    FOR_EACH_ELEMENT (body->operations, struct machine_operation, operation)
        if (operation->executions > USUAL_SHARE * body->trips && graph.count < MAX_LOOP_OPERATIONS)
            nodes[graph.count++] = (struct chain_node){
                .operation = operation, .needs = g_array_new(FALSE, FALSE, sizeof(struct chain_need))};
    add_register_needs(&graph);
    add_memory_needs(&graph, forwardings, source);
    mark_repeated_divisors(&graph);

    for (int i = 0; i < graph.count; i++)
        if (!nodes[i].number)
            find_part(&graph, i);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 0; i < graph.count; i++)
            has_changed |= mark_operation(&graph, &nodes[i]);
    }
    return graph;
}

void chain_graph_clear(struct chain_graph *graph)
{
    for (int i = 0; i < graph->count; i++)
        g_array_unref(graph->nodes[i].needs);
    g_free(graph->nodes);
    g_array_unref(graph->stack);
}
