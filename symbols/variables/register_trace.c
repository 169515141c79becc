/* Blocks are swept in reverse postorder until nothing changes. A value that comes round a loop is joined in
 * only while the value from before the loop stays the same, since it was derived from that. */
#include "profile/tables/ids.h"
#include "symbols/variables/trace_state.h"

#include <string.h>

#define MAX_SWEEPS 60
/* Of blocks times registers and slots. */
#define MAX_STATE_CELLS (1 << 22)

/* Joins into `state` the edges that close a loop, or else the others. Cells that are new stay as they are. */
static void join_edges(struct register_trace *trace, int block, bool closing, const bool *is_new)
{
    FOR_EACH_ELEMENT (trace->blocks[block].from, const int, from) {
        const state_cell *out = trace->blocks[*from].out;
        if ((trace->blocks[*from].rank >= trace->blocks[block].rank) != closing)
            continue;
        for (size_t cell = 0; cell < trace->cells; cell++)
            if (trace->state[cell] != out[cell] && !is_new[cell])
                trace->state[cell] =
                    symbolic_join(trace->pool, trace->state[cell], out[cell], id_mix(~(uint64_t)block, cell));
    }
}

/* Returns whether anything changed. */
static bool sweep_block(struct register_trace *trace, int number)
{
    struct traced_block *block = &trace->blocks[number];
    size_t bytes = trace->cells * sizeof(state_cell);
    g_autofree bool *is_new = g_new0(bool, trace->cells);
    bool has_news = false;
    for (size_t cell = 0; cell < trace->cells; cell++)
        trace->state[cell] = block->rank ? NULL : trace->entry[cell];
    join_edges(trace, number, false, is_new);
    for (size_t cell = 0; cell < trace->cells; cell++) {
        has_news |= is_new[cell] = trace->state[cell] != block->ahead[cell];
        block->ahead[cell] = trace->state[cell];
        if (!is_new[cell])
            trace->state[cell] = block->in[cell];
    }
    join_edges(trace, number, true, is_new);
    if (memcmp(block->in, trace->state, bytes) == 0)
        return has_news;
    memcpy(block->in, trace->state, bytes);
    for (trace->step = trace->graph->blocks[number].first_step;
         trace->step <= trace->graph->blocks[number].last_step;)
        trace_take_step(trace);
    memcpy(block->out, trace->state, bytes);
    return true;
}

static void settle(struct register_trace *trace)
{
    trace->cells = TRACED_REGISTERS + g_hash_table_size(trace->slots);
    trace->entry = g_renew(state_cell, trace->entry, 2 * trace->cells);
    trace->state = trace->entry + trace->cells;
    for (size_t cell = 0; cell < trace->cells; cell++)
        trace->entry[cell] = symbolic_unknown(
            trace->pool, (int)cell == register_roles.stack_pointer ? UNKNOWN_FRAME : UNKNOWN_POINTER, cell);
    FOR_EACH_ELEMENT (trace->order, const int, number) {
        struct traced_block *block = &trace->blocks[*number];
        g_free(block->in);
        block->in = g_new0(state_cell, 3 * trace->cells);
        block->out = block->in + trace->cells;
        block->ahead = block->out + trace->cells;
    }
    trace->is_settled = false;
    for (int sweep = 0; sweep < MAX_SWEEPS && !trace->is_settled; sweep++) {
        trace->is_settled = true;
        FOR_EACH_ELEMENT (trace->order, const int, number)
            trace->is_settled &= !sweep_block(trace, *number);
    }
    trace->step = -1;
}

static void order_blocks(struct register_trace *trace, int first)
{
    const struct flow_graph *graph = trace->graph;
    g_autofree int *path = g_new(int, graph->block_count), *next_edge = g_new0(int, graph->block_count);
    int depth = 0;
    path[0] = first;
    trace->blocks[first].from = g_array_new(FALSE, FALSE, sizeof(int));
    while (depth >= 0) {
        int at = path[depth];
        if (next_edge[at] == graph->blocks[at].edge_count) {
            g_array_prepend_val(trace->order, path[depth--]);
            continue;
        }
        int next = graph->edges[graph->blocks[at].first_edge + next_edge[at]++];
        if (!trace->blocks[next].from) {
            trace->blocks[next].from = g_array_new(FALSE, FALSE, sizeof(int));
            path[++depth] = next;
        }
        g_array_append_val(trace->blocks[next].from, at);
    }
    for (guint i = 0; i < trace->order->len; i++)
        trace->blocks[g_array_index(trace->order, int, i)].rank = (int)i;
}

struct register_trace *register_trace_create(struct binary *binary, const struct symbol *function,
                                             struct symbolic_pool *pool)
{
    struct register_trace *trace = g_new(struct register_trace, 1);
    *trace = (struct register_trace){.pool = pool,
                                     .flow = {g_array_new(FALSE, FALSE, sizeof(struct flow_step)),
                                              g_array_new(FALSE, FALSE, sizeof(struct table_jump))},
                                     .order = g_array_new(FALSE, FALSE, sizeof(int)),
                                     .slots = g_hash_table_new(NULL, NULL),
                                     .data = symbolic_number(pool, 0, 1)};
    flow_decode(binary, function, &trace->flow);
    GArray *steps = trace->flow.steps;
    if (!span_find(steps, function->start) || steps->len > MAX_STATE_CELLS / TRACED_REGISTERS) {
        register_trace_destroy(trace);
        return NULL;
    }
    trace->effects = g_new(struct register_effect, steps->len);
    for (guint i = 0; i < steps->len; i++)
        trace->effects[i] = effect_decode(binary->file.elf, span_at(steps, i)->start);
    trace->graph = flow_graph_create(&trace->flow, function->start);
    trace->blocks = g_new0(struct traced_block, trace->graph->block_count);
    order_blocks(trace, trace->graph->block_of_step[span_count_to(steps, function->start) - 1]);
    settle(trace);
    return trace;
}

void register_trace_destroy(struct register_trace *trace)
{
    FOR_EACH_ELEMENT (trace->order, const int, number) {
        g_array_unref(trace->blocks[*number].from);
        g_free(trace->blocks[*number].in);
    }
    g_clear_pointer(&trace->graph, flow_graph_destroy);
    g_clear_pointer(&trace->result_stores, g_array_unref);
    g_array_unref(trace->flow.steps);
    g_array_unref(trace->flow.table_jumps);
    g_array_unref(trace->order);
    g_hash_table_destroy(trace->slots);
    g_free(trace->effects);
    g_free(trace->blocks);
    g_free(trace->entry);
    g_free(trace);
}

const struct register_effect *register_trace_seek(struct register_trace *trace, uint64_t address)
{
    const struct flow_step *found = trace->is_settled ? span_find(trace->flow.steps, address) : NULL;
    if (!found)
        return NULL;
    int step = (int)(found - trace->graph->steps), block = trace->graph->block_of_step[step];
    if (!trace->blocks[block].from)
        return NULL;
    if (trace->step < trace->graph->blocks[block].first_step || trace->step > step) {
        trace->step = trace->graph->blocks[block].first_step;
        memcpy(trace->state, trace->blocks[block].in, trace->cells * sizeof(state_cell));
    }
    while (trace->step < step)
        trace_take_step(trace);
    return &trace->effects[step];
}

/* NULL unless that step stores a pointer. */
static const struct register_effect *seek_store(struct register_trace *trace, guint step)
{
    return trace->effects[step].kind == EFFECT_STORE && !trace->effects[step].load_factor
               ? register_trace_seek(trace, trace->graph->steps[step].span.start)
               : NULL;
}

const struct frame_home *frame_home_at(const GArray *homes, const struct symbolic *address)
{
    FOR_EACH_ELEMENT (homes, const struct frame_home, home)
        if ((uint64_t)address->constant - (uint64_t)home->start->constant < home->bytes &&
            symbolic_factor(address, home->start->terms[0].unknown) == 1)
            return home;
    return NULL;
}

void register_trace_follow_spills(struct register_trace *trace, const GArray *homes)
{
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    for (guint step = 0; step < trace->flow.steps->len; step++) {
        const struct register_effect *effect = seek_store(trace, step);
        const struct symbolic *address = effect && effect->access_bytes == POINTER_BYTES
                                             ? register_trace_sum(trace, &effect->address)
                                             : NULL;
        size_t cell = TRACED_REGISTERS + g_hash_table_size(slots);
        if (address && symbolic_is_frame_slot(address) && cell * trace->order->len < MAX_STATE_CELLS &&
            !g_hash_table_contains(slots, address) && !frame_home_at(homes, address))
            g_hash_table_insert(slots, (void *)address, GSIZE_TO_POINTER(cell));
    }
    if (!g_hash_table_size(slots))
        return;
    g_hash_table_destroy(trace->slots);
    trace->slots = g_steal_pointer(&slots);
    settle(trace);
}

uint64_t register_trace_body(const struct register_trace *trace)
{
    const struct flow_graph *graph = trace->graph;
    int step = graph->blocks[g_array_index(trace->order, int, 0)].first_step;
    while (step + 1 < (int)trace->flow.steps->len && trace->effects[step].kind != EFFECT_CALL &&
           flow_graph_loop_of(graph, graph->block_of_step[step]) == NO_BLOCK)
        step++;
    return graph->steps[step].span.start;
}

const struct symbolic *register_trace_at_entry(const struct register_trace *trace, int number)
{
    return trace->entry[number];
}

bool register_trace_hands_on(struct register_trace *trace, uint64_t address)
{
    const struct symbolic *result = register_trace_seek(trace, address) ? register_trace_result(trace) : NULL;
    for (guint step = 0; result && step < trace->flow.steps->len; step++)
        if (trace->effects[step].kind == EFFECT_RETURN &&
            register_trace_seek(trace, trace->graph->steps[step].span.start) &&
            register_trace_sum(trace, &trace->effects[step].value) == result)
            return true;
    return false;
}

const GArray *register_trace_result_stores(struct register_trace *trace)
{
    if (trace->result_stores)
        return trace->result_stores;
    trace->result_stores = g_array_new(FALSE, FALSE, sizeof(struct result_store));
    for (guint step = 0; step < trace->flow.steps->len; step++) {
        const struct register_effect *effect = seek_store(trace, step);
        const struct symbolic *value = effect ? register_trace_sum(trace, &effect->value) : NULL;
        if (!value || !value->count || value->terms[0].unknown->kind != UNKNOWN_RESULT ||
            value != value->terms[0].unknown->alone)
            continue;
        struct result_store store = {trace->graph->steps[step].span.start,
                                     register_trace_sum(trace, &effect->address), value};
        if (!trace_slot_at(trace, store.address))
            g_array_append_val(trace->result_stores, store);
    }
    return trace->result_stores;
}
