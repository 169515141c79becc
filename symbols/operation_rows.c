#include "symbols/operation_rows.h"

#include "symbols/arch/operation.h"
#include "symbols/hot_code.h"
#include "symbols/loops/flow_graph.h"
#include "symbols/loops/loops.h"

/* One function while its hot parts are copied. Its machine loops are numbered by their heads, from 1. */
struct function_copy {
    struct run *run;
    const struct hot_code *hot;
    struct binary *binary;
    const struct loops *loops;
    const struct flow_graph *graph;
    uint64_t function;
};

/* Numbers the blocks in reverse postorder, which keeps every edge but a loop's way back rising. */
static void order_blocks(const struct flow_graph *graph, int entry, int *numbers)
{
    g_autofree int *next_edge = g_new0(int, graph->block_count), *path = g_new(int, graph->block_count);
    int depth = 0, number = graph->block_count;
    path[depth++] = entry;
    numbers[entry] = -1;
    while (depth) {
        int at = path[depth - 1];
        if (next_edge[at] == graph->blocks[at].edge_count) {
            numbers[path[--depth]] = number--;
            continue;
        }
        int next = graph->edges[graph->blocks[at].first_edge + next_edge[at]++];
        if (!numbers[next]) {
            numbers[next] = -1;
            path[depth++] = next;
        }
    }
}

static bool leaves_loop(const struct flow_graph *graph, int block)
{
    const struct basic_block *own = &graph->blocks[block];
    for (int edge = own->first_edge; edge < own->first_edge + own->edge_count; edge++)
        if (!flow_graph_holds(graph, flow_graph_loop_of(graph, block), graph->edges[edge]))
            return true;
    return false;
}

static uint64_t code_of_step(const struct function_copy *copy, int step)
{
    return code_id(code_module(copy->function), (uint32_t)copy->graph->steps[step].span.start);
}

static bool step_is_hot(const struct function_copy *copy, int step)
{
    const struct loop *repeater,
        *loop = loops_at(copy->loops, copy->graph->steps[step].span.start, &repeater);
    return hot_code_has(copy->hot,
                        loop ? code_id(code_module(copy->function), (uint32_t)loop->head) : copy->function);
}

/* By machine loop. The one around a hot one tells what each of its runs starts afresh. */
static void choose_loops(const struct function_copy *copy, int step_count, bool *is_wanted)
{
    const struct flow_graph *graph = copy->graph;
    g_autofree int *lengths = g_new0(int, graph->block_count + 1);
    for (int step = 0; step < step_count; step++) {
        int head = flow_graph_loop_of(graph, graph->block_of_step[step]);
        lengths[head + 1]++;
        if (head != NO_BLOCK && !is_wanted[head + 1] && step_is_hot(copy, step)) {
            is_wanted[head + 1] = true;
            is_wanted[graph->blocks[head].outer + 1] |= graph->blocks[head].outer != NO_BLOCK;
        }
    }
    is_wanted[0] = hot_code_has(copy->hot, copy->function);
    for (int loop = 0; loop <= graph->block_count; loop++)
        is_wanted[loop] &= lengths[loop] <= MAX_LOOP_OPERATIONS;
}

static void copy_steps(const struct function_copy *copy, int step_count)
{
    const struct flow_graph *graph = copy->graph;
    g_autofree bool *is_wanted = g_new0(bool, graph->block_count + 1);
    g_autofree int *numbers = g_new0(int, graph->block_count);
    choose_loops(copy, step_count, is_wanted);
    int entry = 0;
    while (entry + 1 < step_count && code_of_step(copy, entry) < copy->function)
        entry++;
    order_blocks(graph, graph->block_of_step[entry], numbers);
    for (int step = 0; step < step_count; step++) {
        int block = graph->block_of_step[step], head = flow_graph_loop_of(graph, block);
        struct operations_row row = {.code = code_of_step(copy, step),
                                     .machine_loop = head + 1,
                                     .outer_loop = head == NO_BLOCK ? 0 : graph->blocks[head].outer + 1,
                                     .block = numbers[block]};
        if (!is_wanted[head + 1] || !row.block || run_find_row(copy->run, TABLE_operations, &row) ||
            !operation_decode(copy->binary, code_offset(row.code), &row))
            continue;
        if (row.kind == OPERATION_BRANCH && leaves_loop(graph, block))
            row.traits |= OPERATION_LEAVES;
        run_add_row(copy->run, TABLE_operations, &row);
    }
}

static void copy_function(struct namer *namer, struct run *run, const struct hot_code *hot, uint64_t function)
{
    const struct modules_row *module = FIND_ROW(run, modules, .module = code_module(function));
    const struct named_modules_row *named = FIND_ROW(run, named_modules, .module = code_module(function));
    struct binary *binary = namer_binary(namer, run, module);
    const struct symbol *symbol = symbol_table_function(binary->symbols, code_offset(function));
    if (!symbol || !named || named->naming != binary->naming)
        return;
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct flow_step));
    g_autoptr(GArray) table_jumps = g_array_new(FALSE, FALSE, sizeof(struct table_jump));
    struct function_flow flow = {steps, table_jumps};
    flow_decode(binary, symbol, &flow);
    if (!steps->len)
        return;
    struct flow_graph *graph = flow_graph_create(&flow, symbol->start);
    copy_steps(&(struct function_copy){run, hot, binary, namer_loops(namer, binary, symbol), graph, function},
               (int)steps->len);
    flow_graph_destroy(graph);
}

void operation_rows_add(struct namer *namer, struct run *run)
{
    struct hot_code *hot = hot_code_find(run);
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    FOR_EACH_ROW (run, codes, code)
        if (hot_code_has(hot, code->loop ? code->loop : code->function) &&
            g_hash_table_add(done, GSIZE_TO_POINTER(code->function)))
            copy_function(namer, run, hot, code->function);
    hot_code_destroy(hot);
}
