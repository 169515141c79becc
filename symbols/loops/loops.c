/* Gathers machine loops into source loops. */
#include "symbols/loops/machine_loop.h"

/* Without lines: a remainder loop starts within this many blocks after its vector loop. */
#define REMAINDER_DISTANCE 6

struct membership {
    struct span span;
    struct loop *loop, *repeater;
};

struct loops {
    GPtrArray *loops;
    GArray *members; /* sorted */
};

static int outer_first(const void *left, const void *right)
{
    const struct machine_loop *a = left, *b = right;
    return a->depth != b->depth ? (int)a->depth - (int)b->depth : a->head - b->head;
}

static void destroy_machine_loop(void *data)
{
    g_array_unref(((struct machine_loop *)data)->blocks);
    g_free(data);
}

static struct machine_loop *machine_loop_at(const struct anatomy *anatomy, int head)
{
    return head == NO_BLOCK ? NULL : anatomy->by_head[head];
}

static void list_machine_loops(struct anatomy *anatomy)
{
    const struct flow_graph *graph = anatomy->graph;
    for (int block = 0; block < graph->block_count; block++)
        if (graph->blocks[block].is_head) {
            struct machine_loop *loop = anatomy->by_head[block] = g_new(struct machine_loop, 1);
            *loop = (struct machine_loop){.head = block, .blocks = g_array_new(FALSE, FALSE, sizeof(int))};
            for (int head = block; head != NO_BLOCK; head = graph->blocks[head].outer)
                loop->depth++;
            g_ptr_array_add(anatomy->machine_loops, loop);
        }
    for (int block = 0; block < graph->block_count; block++) {
        struct machine_loop *loop = machine_loop_at(anatomy, flow_graph_loop_of(graph, block));
        if (!loop)
            continue;
        g_array_append_val(loop->blocks, block);
        if (loop->head == block && (loop->outer = machine_loop_at(anatomy, graph->blocks[block].outer))) {
            loop->next = loop->outer->first_inner;
            loop->outer->first_inner = loop;
        }
    }
    sort_items(anatomy->machine_loops, outer_first);
}

static bool on_same_line(struct source_place a, struct source_place b)
{
    return a.position.line && a.scope == b.scope && a.position.file == b.position.file &&
           a.position.line == b.position.line;
}

/* Threading a `continue` splits one loop into two that nest, and share their test. An array assignment in
 * Fortran is a true nest with one position. */
static bool is_split_from_outer(const struct machine_loop *loop)
{
    if (!loop->outer || !on_same_line(loop->place, loop->outer->place))
        return false;
    unsigned column = loop->place.position.column;
    return is_fortran(loop) ? !loop->on_body_line : column && column == loop->outer->place.position.column;
}

/* Tells apart the levels of a nest that is written on one line. */
static unsigned level_on_line(const struct machine_loop *loop)
{
    unsigned level = 0;
    for (; loop->outer; loop = loop->outer)
        level += on_same_line(loop->place, loop->outer->place) && !is_split_from_outer(loop);
    return level;
}

/* What a loop computes, and how wide its widest arithmetic is. */
static struct flow_step summarize(const struct flow_graph *graph, const struct machine_loop *loop)
{
    struct flow_step summary = {0};
    FOR_EACH_STEP (graph, loop, step) {
        summary.operations |= graph->steps[step].operations;
        summary.vector_bytes = MAX(summary.vector_bytes, graph->steps[step].vector_bytes);
    }
    return summary;
}

/* Whether `to` comes soon after `from`, with no other loop between them. */
static bool leads_to(const struct flow_graph *graph, int from, const struct machine_loop *to, int distance)
{
    const struct basic_block *block = &graph->blocks[from];
    for (int edge = block->first_edge; edge < block->first_edge + MIN(block->edge_count, 2); edge++) {
        int next = graph->edges[edge];
        if (next == to->head || (distance && !graph->blocks[next].is_head &&
                                 graph->blocks[next].outer == graph->blocks[to->head].outer &&
                                 leads_to(graph, next, to, distance - 1)))
            return true;
    }
    return false;
}

/* A vector loop runs into a narrower one that does the same arithmetic. */
static bool is_remainder(const struct flow_graph *graph, const struct machine_loop *vector,
                         const struct machine_loop *rest)
{
    if (vector->outer != rest->outer || vector->first_inner || rest->first_inner ||
        vector->blocks->len != 1 || !leads_to(graph, vector->head, rest, REMAINDER_DISTANCE))
        return false;
    struct flow_step wide = summarize(graph, vector), narrow = summarize(graph, rest);
    return wide.vector_bytes > narrow.vector_bytes && wide.operations == narrow.operations;
}

/* Beside an innermost loop, one with a line in its body can only be a copy that has lost its test. */
static bool lies_in_body(const struct machine_loop *copy, const struct machine_loop *loop)
{
    return !copy->first_inner && !loop->first_inner && !loop->on_body_line && copy->outer == loop->outer &&
           copy->place.scope == loop->place.scope && copy->place.position.file == loop->place.position.file &&
           copy->place.position.line > loop->place.position.line && copy->last_line == loop->last_line;
}

static bool are_copies(const struct flow_graph *graph, const struct machine_loop *a,
                       const struct machine_loop *b)
{
    if (a->place.position.line || b->place.position.line)
        return (on_same_line(a->place, b->place) && level_on_line(a) == level_on_line(b)) ||
               lies_in_body(a, b) || lies_in_body(b, a);
    return is_remainder(graph, a, b) || is_remainder(graph, b, a);
}

static bool is_within(const struct loop *inner, const struct loop *loop)
{
    while (inner && inner != loop)
        inner = inner->parent;
    return inner != NULL;
}

static void join_copies(const struct anatomy *anatomy, struct loops *loops)
{
    struct machine_loop **all = (struct machine_loop **)anatomy->machine_loops->pdata;
    for (guint i = 0; i < anatomy->machine_loops->len; i++) {
        struct machine_loop *copy = all[i];
        if (is_split_from_outer(copy) || copy->depth > MAX_LOOP_DEPTH / 2)
            copy->source = copy->outer->source;
        for (guint j = 0; !copy->source && j < i; j++)
            if (are_copies(anatomy->graph, all[j], copy))
                copy->source = all[j]->source;
        if (!copy->source) {
            g_ptr_array_add(loops->loops, copy->source = g_new0(struct loop, 1));
            copy->source->head = flow_graph_address(anatomy->graph, copy->head);
            copy->source->place = copy->place;
        } else if (copy->place.scope == copy->source->place.scope &&
                   copy->place.position.line < copy->source->place.position.line)
            copy->source->place = copy->place;
        copy->source->copies++;
        copy->source->last_line = MAX(copy->source->last_line, copy->last_line);
        /* The deepest copy comes last and decides: a shallower one is in a peeled trip of its parent. */
        if (copy->outer && !is_within(copy->outer->source, copy->source))
            copy->source->parent = copy->outer->source;
    }
}

static void count_inner_loops(struct loops *loops)
{
    FOR_EACH_IN (loops->loops, const struct loop, loop) {
        if (loop->parent)
            loop->parent->inner_loops++;
        for (struct loop *outer = loop->parent; outer; outer = outer->parent) {
            struct position last = position_in_scope(
                (struct source_place){loop->place.scope, {loop->place.position.file, loop->last_line, 0}},
                outer->place.scope);
            if (last.file == outer->place.position.file)
                outer->last_line = MAX(outer->last_line, last.line);
        }
    }
}

static guint hash_place(const void *key)
{
    const struct source_place *place = key;
    return g_direct_hash(place->scope) ^ (place->position.line << 8) ^ place->position.column;
}

static gboolean equal_places(const void *left, const void *right)
{
    const struct source_place *a = left, *b = right;
    return a->scope == b->scope && a->position.file == b->position.file &&
           a->position.line == b->position.line && a->position.column == b->position.column;
}

/* The innermost loop that repeats each expression of a loop's body. */
static GHashTable *index_bodies(const struct anatomy *anatomy)
{
    GHashTable *bodies = g_hash_table_new(hash_place, equal_places);
    FOR_EACH_IN (anatomy->machine_loops, const struct machine_loop, loop)
        FOR_EACH_STEP (anatomy->graph, loop, step)
            if (position_in_scope(anatomy->places[step], loop->place.scope).line >=
                MAX(loop->place.position.line, 1))
                g_hash_table_insert(bodies, (void *)&anatomy->places[step], loop->source);
    return bodies;
}

/* Code outside a loop that repeats an expression inside it is a peeled or remainder trip. */
static void list_members(const struct anatomy *anatomy, int step_count, struct loops *loops)
{
    const struct flow_graph *graph = anatomy->graph;
    g_autoptr(GHashTable) bodies = index_bodies(anatomy);
    for (int step = 0; step < step_count; step++) {
        const struct machine_loop *around =
            machine_loop_at(anatomy, flow_graph_loop_of(graph, graph->block_of_step[step]));
        struct membership member = {graph->steps[step].span,
                                    g_hash_table_lookup(bodies, &anatomy->places[step]),
                                    around ? around->source : NULL};
        if (member.repeater && !is_within(member.loop, member.repeater))
            member.loop = member.repeater;
        struct membership *last =
            loops->members->len ? &g_array_index(loops->members, struct membership, loops->members->len - 1)
                                : NULL;
        if (last && last->span.end == member.span.start && last->loop == member.loop &&
            last->repeater == member.repeater)
            last->span.end = member.span.end;
        else if (member.loop)
            g_array_append_val(loops->members, member);
    }
}

static void find_in_flow(struct binary *binary, const struct function_flow *flow, uint64_t entry,
                         struct loops *loops)
{
    struct flow_graph *graph = flow_graph_create(flow, entry);
    g_autofree struct source_place *places = g_new0(struct source_place, flow->steps->len);
    g_autofree struct machine_loop **by_head = g_new0(struct machine_loop *, graph->block_count);
    g_autoptr(GPtrArray) machine_loops = g_ptr_array_new_with_free_func(destroy_machine_loop);
    struct anatomy anatomy = {binary, entry, graph, places, by_head, machine_loops};
    list_machine_loops(&anatomy);
    if (machine_loops->len) {
        for (guint i = 0; i < flow->steps->len; i++)
            places[i] = debug_info_place(binary->debug_info, graph->steps[i].span.start);
        anatomy_place_loops(&anatomy);
        join_copies(&anatomy, loops);
        count_inner_loops(loops);
        list_members(&anatomy, (int)flow->steps->len, loops);
    }
    flow_graph_destroy(graph);
}

struct loops *loops_find(struct binary *binary, const struct symbol *function)
{
    struct loops *loops = g_new(struct loops, 1);
    *loops = (struct loops){g_ptr_array_new_with_free_func(g_free),
                            g_array_new(FALSE, FALSE, sizeof(struct membership))};
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct flow_step));
    g_autoptr(GArray) table_jumps = g_array_new(FALSE, FALSE, sizeof(struct table_jump));
    struct function_flow flow = {steps, table_jumps};
    flow_decode(binary, function, &flow);
    if (steps->len)
        find_in_flow(binary, &flow, function->start, loops);
    return loops;
}

void loops_destroy(struct loops *loops)
{
    g_ptr_array_unref(loops->loops);
    g_array_unref(loops->members);
    g_free(loops);
}

const struct loop *loops_at(const struct loops *loops, uint64_t address, const struct loop **repeater)
{
    const struct membership *member = span_find(loops->members, address);
    *repeater = member ? member->repeater : NULL;
    return member ? member->loop : NULL;
}
