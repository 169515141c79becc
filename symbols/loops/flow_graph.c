/* Loops are found in one depth-first walk, by the method of Wei, Mao, Zou and Chen. */
#include "symbols/loops/flow_graph.h"

struct visit {
    int depth; /* its place on the walk's current path, from 1; 0 when it is not on it */
    int next_edge;
    int root; /* 1 + the block from which the walk reached it; 0 if none has */
};

struct edge {
    int from, to;
};

/* -1 unless an instruction starts there. */
static int step_at(const struct function_flow *flow, uint64_t address)
{
    const struct flow_step *step = address ? span_find(flow->steps, address) : NULL;
    return step && step->span.start == address ? (int)(step - (const struct flow_step *)flow->steps->data)
                                               : -1;
}

static void add_edge(GArray *edges, int from, int to)
{
    if (from >= 0 && to >= 0)
        g_array_append_vals(edges, &(struct edge){from, to}, 1);
}

static int by_origin(const void *left, const void *right)
{
    return ((const struct edge *)left)->from - ((const struct edge *)right)->from;
}

/* A compiler may send an outer loop's back edge straight to the head of a vector loop, which would make one
 * loop of the two. So a vector loop of one block gets an empty block before it, for all edges but its own. */
static bool starts_vector_loop(const struct function_flow *flow, const bool *leads, int first)
{
    const struct flow_step *steps = (const struct flow_step *)flow->steps->data;
    bool is_vector = false;
    for (int i = first; i < (int)flow->steps->len && steps[i].falls_through && (i == first || !leads[i]);
         i++) {
        is_vector |= steps[i].vector_bytes != 0;
        if (steps[i].target)
            return is_vector && steps[i].target == steps[first].span.start;
    }
    return false;
}

static bool is_empty(const struct basic_block *block)
{
    return block->last_step < block->first_step;
}

/* Numbers the blocks, and returns the edges between them as pairs of steps. */
static GArray *split_blocks(struct flow_graph *graph, const struct function_flow *flow, int entry)
{
    int count = (int)flow->steps->len;
    const struct flow_step *steps = graph->steps;
    GArray *edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
    for (int i = 0; i < count; i++)
        add_edge(edges, i, step_at(flow, steps[i].target));
    FOR_EACH_ELEMENT (flow->table_jumps, const struct table_jump, jump)
        add_edge(edges, step_at(flow, jump->from), step_at(flow, jump->to));
    g_autofree bool *leads = g_new0(bool, count);
    leads[entry] = true;
    FOR_EACH_ELEMENT (edges, const struct edge, edge)
        leads[edge->to] = true;
    for (int i = 0; i < count; i++) {
        bool follows = i && steps[i - 1].falls_through && steps[i - 1].span.end == steps[i].span.start;
        if (!follows || leads[i] || steps[i - 1].target) {
            if (starts_vector_loop(flow, leads, i))
                graph->blocks[graph->block_count++] =
                    (struct basic_block){.first_step = i, .last_step = i - 1, .outer = NO_BLOCK};
            graph->blocks[graph->block_count++] = (struct basic_block){.first_step = i, .outer = NO_BLOCK};
            add_edge(edges, follows ? i - 1 : -1, i);
        }
        graph->block_of_step[i] = graph->block_count - 1;
        graph->blocks[graph->block_count - 1].last_step = i;
    }
    return edges;
}

/* The block by which an edge from elsewhere comes to a step. */
static int way_into(const struct flow_graph *graph, int step)
{
    int block = graph->block_of_step[step];
    return block && is_empty(&graph->blocks[block - 1]) ? block - 1 : block;
}

static void link_blocks(struct flow_graph *graph, GArray *edges)
{
    g_array_sort(edges, by_origin);
    graph->edges = g_new(int, edges->len + graph->block_count);
    for (guint i = 0; i < edges->len; i++) {
        const struct edge *edge = &g_array_index(edges, struct edge, i);
        struct basic_block *from = &graph->blocks[graph->block_of_step[edge->from]];
        if (!from->edge_count++)
            from->first_edge = (int)i;
        graph->edges[i] =
            from->first_step == edge->to ? graph->block_of_step[edge->to] : way_into(graph, edge->to);
    }
    for (int block = 0, next = (int)edges->len; block < graph->block_count; block++)
        if (is_empty(&graph->blocks[block])) {
            graph->blocks[block].first_edge = next;
            graph->blocks[block].edge_count = 1;
            graph->edges[next++] = block + 1;
        }
}

/* Weaves `head` into the chain of heads around `block`, which is ordered by depth on the current path. */
static void add_head(struct basic_block *blocks, const struct visit *visits, int block, int head)
{
    while (head != NO_BLOCK && block != head) {
        int outer = blocks[block].outer;
        if (outer == NO_BLOCK || (outer != head && visits[outer].depth < visits[head].depth)) {
            blocks[block].outer = head;
            block = head;
            head = outer;
        } else
            block = outer;
    }
}

static void follow_edge_to_known(struct basic_block *blocks, const struct visit *visits, int from, int to)
{
    int head = to;
    if (visits[to].depth)
        blocks[to].is_head = true;
    /* An edge into the middle of a finished loop joins only the loops that are still open. */
    while (head != NO_BLOCK && !visits[head].depth)
        head = blocks[head].outer;
    add_head(blocks, visits, from, head);
}

static void walk_from(struct flow_graph *graph, struct visit *visits, int *path, int root)
{
    int depth = 1;
    path[0] = root;
    visits[root] = (struct visit){.depth = depth, .root = root + 1};
    while (depth) {
        int at = path[depth - 1];
        if (visits[at].next_edge == graph->blocks[at].edge_count) {
            visits[at].depth = 0;
            if (--depth)
                add_head(graph->blocks, visits, path[depth - 1], graph->blocks[at].outer);
            continue;
        }
        int next = graph->edges[graph->blocks[at].first_edge + visits[at].next_edge++];
        if (!visits[next].root) {
            path[depth++] = next;
            visits[next] = (struct visit){.depth = depth, .root = root + 1};
        } else if (visits[next].root == root + 1)
            follow_edge_to_known(graph->blocks, visits, at, next);
    }
}

/* The walk sees a loop with several entries as a nest of loops, one for each path around it. They are told by
 * an edge that comes from outside them all into the middle of the inner ones, and only the outermost is kept.
 */
static void join_irreducible_loops(struct flow_graph *graph, const struct visit *visits)
{
    struct basic_block *blocks = graph->blocks;
    g_autofree bool *is_false = g_new0(bool, graph->block_count);
    for (int from = 0; from < graph->block_count; from++)
        for (int edge = blocks[from].first_edge; edge < blocks[from].first_edge + blocks[from].edge_count;
             edge++) {
            int to = graph->edges[edge],
                head = visits[from].root == visits[to].root ? blocks[to].outer : NO_BLOCK;
            for (; head != NO_BLOCK && !flow_graph_holds(graph, blocks[head].outer, from);
                 head = blocks[head].outer)
                is_false[head] = true;
        }
    for (int block = 0; block < graph->block_count; block++) {
        blocks[block].is_head &= !is_false[block];
        while (blocks[block].outer != NO_BLOCK && is_false[blocks[block].outer])
            blocks[block].outer = blocks[blocks[block].outer].outer;
    }
}

struct flow_graph *flow_graph_create(const struct function_flow *flow, uint64_t entry)
{
    struct flow_graph *graph = g_new(struct flow_graph, 1);
    *graph = (struct flow_graph){.steps = (const struct flow_step *)flow->steps->data,
                                 .blocks = g_new(struct basic_block, 2 * flow->steps->len),
                                 .block_of_step = g_new(int, flow->steps->len)};
    int first = MAX(step_at(flow, entry), 0);
    g_autoptr(GArray) edges = split_blocks(graph, flow, first);
    link_blocks(graph, edges);

    g_autofree struct visit *visits = g_new0(struct visit, graph->block_count);
    g_autofree int *path = g_new(int, graph->block_count);
    walk_from(graph, visits, path, way_into(graph, first));
    /* What the entry does not reach, such as exception handlers, may hold loops of its own. */
    for (int block = 0; block < graph->block_count; block++)
        if (!visits[block].root)
            walk_from(graph, visits, path, block);
    join_irreducible_loops(graph, visits);
    return graph;
}

void flow_graph_destroy(struct flow_graph *graph)
{
    g_free(graph->blocks);
    g_free(graph->edges);
    g_free(graph->block_of_step);
    g_free(graph);
}

uint64_t flow_graph_address(const struct flow_graph *graph, int block)
{
    const struct basic_block *own = &graph->blocks[block];
    return graph->steps[is_empty(own) ? own[1].last_step : own->first_step].span.start;
}

bool flow_graph_holds(const struct flow_graph *graph, int head, int block)
{
    while (block != NO_BLOCK && block != head)
        block = graph->blocks[block].outer;
    return block == head;
}
