/* A chain is a strongly connected part of the graph of which instruction needs which. Its latency comes from
 * running some trips on a processor with no other limit. */
#include "analysis/model/cost/chain_graph.h"

#include "common/arrays.h"

#include <math.h>

/* An instruction that runs in this share of the trips always replaces what a register held. */
#define SURE_SHARE 0.9
/* Of a loop's runs. Windows that end at a branch make it seem to have turned a few times. */
#define IDLE_EXIT_SHARE 0.002
#define SETTLING_TRIPS (2 * NEAR_TRIPS)
#define TIMED_TRIPS 24 /* which most periods of a chain divide */

/* In cycles, where no price is measured. */
#define INTEGER_MULTIPLY_CYCLES 3
#define CONVERT_CYCLES 4
#define SINGLE_LATENCY_SHARE 0.8  /* of a double's division or root, for a float's */
#define INTEGER_FORWARD_SHARE 0.5 /* of a double's way through memory: many cores shorten it for integers */

static double latency_ns(const struct prices *prices, const struct machine_operation *operation)
{
    double cycle_ns = prices->ns[PRICE_CYCLE];
    double shorter = operation->row->element_bytes == sizeof(float) ? SINGLE_LATENCY_SHARE : 1;
    const double by_kind[OPERATION_KINDS] = {
        [OPERATION_INTEGER] = cycle_ns,
        [OPERATION_INTEGER_MULTIPLY] = INTEGER_MULTIPLY_CYCLES * cycle_ns,
        [OPERATION_INTEGER_DIVIDE] = prices->ns[PRICE_INTEGER_DIVIDE_LATENCY],
        [OPERATION_ADD] = prices->ns[PRICE_ADD_LATENCY],
        [OPERATION_MULTIPLY] = prices->ns[PRICE_MULTIPLY_LATENCY],
        [OPERATION_FMA] = prices->ns[PRICE_FMA_LATENCY],
        [OPERATION_DIVIDE] = shorter * prices->ns[PRICE_DIVIDE_LATENCY],
        [OPERATION_ROOT] = shorter * prices->ns[PRICE_ROOT_LATENCY],
        [OPERATION_EXTREME] = prices->ns[PRICE_ADD_LATENCY],
        [OPERATION_CONVERT] = CONVERT_CYCLES * cycle_ns,
        [OPERATION_SHUFFLE] = cycle_ns};
    return by_kind[operation_kind_of(operation)];
}

/* When a result is ready, and the instructions on the longest way there. */
struct arrival {
    double ns;
    float links[OPERATION_KINDS];
};

static double need_ns(const struct chain_graph *graph, const struct chain_need *need, bool is_floating)
{
    const double *ns = graph->prices->ns;
    if (need->kind == NEED_STORED)
        return ns[PRICE_FORWARD_LATENCY] * (is_floating ? 1 : INTEGER_FORWARD_SHARE);
    return need->kind == NEED_ADDRESS ? ns[PRICE_LOAD_LATENCY] : 0;
}

static void time_chain(const struct chain_graph *graph, const GArray *members, bool is_floating,
                       struct chain *chain)
{
    enum {
        TRIPS = SETTLING_TRIPS + TIMED_TRIPS + 1
    };
    /* Nodes that are on the chain are numbered by their place in `members`. */
    g_autofree struct arrival *arrivals = g_new0(struct arrival, (size_t)members->len * TRIPS);
    for (unsigned trip = 0; trip < TRIPS; trip++)
        FOR_EACH_ELEMENT (members, const int, member) {
            const struct chain_node *node = &graph->nodes[*member];
            struct arrival latest = {0};
            FOR_EACH_ELEMENT (node->needs, const struct chain_need, need) {
                if (graph->nodes[need->from].part != node->part || need->trips_back > trip)
                    continue;
                struct arrival from =
                    arrivals[graph->nodes[need->from].number * TRIPS + trip - need->trips_back];
                from.ns += need_ns(graph, need, is_floating);
                latest = from.ns >= latest.ns ? from : latest;
            }
            double share = fmin(node->operation->executions / graph->body->trips, 1);
            latest.ns += share * latency_ns(graph->prices, node->operation);
            latest.links[operation_kind_of(node->operation)] += (float)share;
            arrivals[node->number * TRIPS + trip] = latest;
        }
    const struct arrival *early = &arrivals[SETTLING_TRIPS], *late = early + TIMED_TRIPS;
    chain->trip_ns = (late->ns - early->ns) / TIMED_TRIPS;
    for (int kind = 0; kind < OPERATION_KINDS; kind++)
        chain->links[kind] = (late->links[kind] - early->links[kind]) / TIMED_TRIPS;
}

/* Whether the node's result is a value of the part, or a copy of one. */
static bool holds_value_of(const struct chain_graph *graph, const struct chain_node *node, int part)
{
    bool is_copy = false;
    FOR_EACH_ELEMENT (node->needs, const struct chain_need, need)
        is_copy |= node->operation->row->kind == OPERATION_MOVE && graph->nodes[need->from].part == part;
    return node->part == part || is_copy;
}

/* Whether the trips use the values on the way. Keeping the total in memory up to date is no use. */
static bool is_used_in_loop(const struct chain_graph *graph, int part)
{
    for (const struct chain_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        const struct machine_operation *operation = node->operation;
        bool is_store = operation->row->traits & OPERATION_STORES;
        FOR_EACH_ELEMENT (node->needs, const struct chain_need, need)
            if (holds_value_of(graph, &graph->nodes[need->from], part) &&
                (is_store ? operation->moves : node->part != part && operation->row->kind != OPERATION_MOVE))
                return true;
    }
    return false;
}

static bool only_adds(const struct chain_node *node, const struct chain_need *need)
{
    const struct operations_row *row = node->operation->row;
    if (row->kind == OPERATION_MOVE)
        return true;
    if (need->kind == NEED_STORED && row->kind == OPERATION_FMA)
        return !row->marked;
    if (need->kind == NEED_STORED)
        return !(row->traits & OPERATION_SUBTRACTS) &&
               (row->kind == OPERATION_ADD || (row->kind == OPERATION_INTEGER && row->marked == row->reads));
    return need->kind == NEED_MARKED && !is_division(node->operation);
}

static enum chain_kind kind_of_chain(const struct chain_graph *graph, const GArray *members, bool is_floating)
{
    bool adds = true, picks = true, is_from_data = false;
    int part = graph->nodes[g_array_index(members, int, 0)].part;
    FOR_EACH_ELEMENT (members, const int, member) {
        const struct chain_node *node = &graph->nodes[*member];
        int inputs = 0;
        FOR_EACH_ELEMENT (node->needs, const struct chain_need, need) {
            if (graph->nodes[need->from].part != part)
                continue;
            if (need->kind == NEED_ADDRESS && node->operation->row->traits & OPERATION_LOADS)
                return CHAIN_CHASE;
            adds &= only_adds(node, need) && ++inputs == 1;
        }
        picks &=
            node->operation->row->kind == OPERATION_EXTREME || node->operation->row->kind == OPERATION_MOVE;
        is_from_data |= node->operation->is_from_data;
    }
    if (adds && !is_floating && !is_from_data)
        return CHAIN_COUNTER;
    if (!(adds || picks) || is_used_in_loop(graph, part))
        return CHAIN_RECURRENCE;
    return !is_floating ? CHAIN_INTEGER_SUM : adds ? CHAIN_SUM : CHAIN_EXTREME;
}

/* A register that the loop around it sets without reading it. */
static bool is_reset_outside(const struct machine_body *body, uint64_t registers)
{
    if (!body->outer || !registers)
        return true;
    FOR_EACH_ELEMENT (body->outer->operations, const struct machine_operation, operation)
        if (operation->executions > 0 && operation->row->writes & registers & ~operation->row->reads &&
            !(operation->row->reads & registers))
            return true;
    return false;
}

/* Follows the loop's results through the loop around it, to its next start. */
static bool feeds_next_run(const struct chain_graph *graph)
{
    const struct machine_body *outer = graph->body->outer;
    uint64_t results = 0, inputs = 0, written = 0, head = graph->nodes[0].operation->row->block;
    bool is_spilled = false;
    for (const struct chain_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        const struct operations_row *row = node->operation->row;
        inputs |= (row->reads | row->addresses) & ~written;
        written |= row->writes;
        results |=
            row->element_bytes || node->operation->is_from_data || node->is_recurring ? row->writes : 0;
    }
    if (outer)
        FOR_EACH_ELEMENT (outer->operations, const struct machine_operation, operation)
            written |= operation->row->writes;
    for (int pass = 0; outer && pass < 2; pass++)
        FOR_EACH_ELEMENT (outer->operations, const struct machine_operation, operation) {
            const struct operations_row *row = operation->row;
            bool is_fixed = row->traits & OPERATION_LOCAL || !(row->addresses & written);
            if ((row->block < head) != pass || operation->executions == 0)
                continue;
            if ((row->reads | row->addresses) & results ||
                (is_spilled && is_fixed && row->traits & OPERATION_LOADS)) {
                results |= row->writes;
                is_spilled |= is_fixed && row->traits & OPERATION_STORES;
            } else if (operation->executions >= SURE_SHARE * outer->trips) {
                results &= ~row->writes;
            }
        }
    return !outer || results & inputs;
}

static bool is_linear_step(const struct chain_graph *graph, const struct chain_node *node)
{
    enum operation_kind kind = operation_kind_of(node->operation);
    int inputs = 0;
    FOR_EACH_ELEMENT (node->needs, const struct chain_need, need)
        inputs += graph->nodes[need->from].part == node->part;
    return inputs == 1 && (kind == OPERATION_MOVE || (kind >= OPERATION_ADD && kind <= OPERATION_FMA) ||
                           (kind == OPERATION_DIVIDE && node->operation->has_steady_divisor));
}

static double count_stores(const struct chain_graph *graph, int part)
{
    double stores = 0;
    for (const struct chain_node *node = graph->nodes; node < graph->nodes + graph->count; node++) {
        bool takes_value = false;
        FOR_EACH_ELEMENT (node->needs, const struct chain_need, need)
            takes_value |= holds_value_of(graph, &graph->nodes[need->from], part);
        stores += takes_value && node->operation->moves && node->operation->row->traits & OPERATION_STORES;
    }
    return stores;
}

static struct chain describe_chain(struct chain_graph *graph, int part)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(int));
    struct chain chain = {.stores = count_stores(graph, part), .is_linear = true};
    uint64_t carried = 0;
    double slowest_ns = -1;
    bool is_floating = false;
    for (int i = 0; i < graph->count; i++) {
        struct chain_node *node = &graph->nodes[i];
        const struct machine_operation *operation = node->operation;
        if (node->part != part)
            continue;
        node->number = (int)members->len;
        g_array_append_val(members, i);
        FOR_EACH_ELEMENT (node->needs, const struct chain_need, need) {
            const struct chain_node *from = &graph->nodes[need->from];
            chain.is_through_memory |= from->part == part && need->kind == NEED_STORED;
            if (from->part == part && need->trips_back && need->kind != NEED_STORED)
                carried |= from->operation->row->writes & (operation->row->reads | operation->row->addresses);
        }
        is_floating |= operation->row->element_bytes != 0;
        chain.is_linear &= is_linear_step(graph, node);
        if (operation->row->kind != OPERATION_MOVE)
            chain.last_code = operation->row->code;
        chain.is_in_vectors |= operation_lanes(operation) > 1;
        chain.has_steady_divisor |= operation->has_steady_divisor;
        if (latency_ns(graph->prices, operation) > slowest_ns) {
            slowest_ns = latency_ns(graph->prices, operation);
            chain.code = operation->row->code;
        }
    }
    chain.kind = kind_of_chain(graph, members, is_floating);
    FOR_EACH_ELEMENT (members, const int, member)
        graph->nodes[*member].is_recurring = chain.kind != CHAIN_COUNTER;
    chain.restarts = is_reset_outside(graph->body, carried);
    time_chain(graph, members, is_floating, &chain);
    return chain;
}

static bool has_counted_exit(const struct chain_graph *graph)
{
    for (const struct chain_node *node = graph->nodes; node < graph->nodes + graph->count; node++)
        if (node->operation->row->traits & OPERATION_LEAVES && !node->operation->is_from_data)
            return true;
    return false;
}

static void add_exit(struct chains *chains, const struct machine_operation *branch,
                     const struct chain_graph *graph)
{
    if (!branch->is_from_data)
        return;
    bool is_idle = branch->rare_turns <= IDLE_EXIT_SHARE * graph->body->runs && graph->body->runs > 0 &&
                   has_counted_exit(graph);
    chains->ends_on_data |= !is_idle;
    chains->idle_exit = is_idle ? branch->row->code : chains->idle_exit;
}

static struct chains list_chains(struct chain_graph *graph)
{
    struct chains chains = {0};
    for (int i = 0; i < graph->count; i++) {
        const struct chain_node *node = &graph->nodes[i];
        if (node->operation->row->traits & OPERATION_LEAVES)
            add_exit(&chains, node->operation, graph);
        if (node->part != i || !node->is_on_chain)
            continue;
        struct chain chain = describe_chain(graph, i);
        chains.kinds |= 1U << chain.kind;
        if ((chain.kind == CHAIN_SUM || chain.kind == CHAIN_INTEGER_SUM) &&
            chains.sum_count++ < MAX_NAMED_SUMS)
            chains.sums[chains.sum_count - 1] = chain.code;
        if (chain.trip_ns > chains.longest.trip_ns)
            chains.longest = chain;
    }
    chains.has_separate_runs = graph->count > 0 && !feeds_next_run(graph);
    return chains;
}

struct chains chains_find(const struct machine_body *body, const struct prices *prices,
                          forwardings_source forwardings, void *source)
{
    struct chain_graph graph = chain_graph_create(body, prices, forwardings, source);
    struct chains chains = list_chains(&graph);
    chain_graph_clear(&graph);
    return chains;
}
