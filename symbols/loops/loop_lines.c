/* Which source loop a machine loop comes from. DWARF does not say, but the branches that close or leave a
 * loop carry the line of its test, and of all its tests that in the `for` or `do` comes first. */
#include "symbols/binary/source_text.h"
#include "symbols/loops/machine_loop.h"

/* An inlined function holds a loop if it has this share of the loop's instructions, and a branch that
 * controls it. The rest are the caller's, moved in by the scheduler. */
#define HOLDING_SHARE 0.7

struct position position_in_scope(struct source_place place, const struct debug_scope *scope)
{
    while (place.scope && place.scope != scope)
        place = place_caller(place);
    return place.scope == scope ? place.position : (struct position){0};
}

static bool is_inside(const struct debug_scope *inner, const struct debug_scope *scope)
{
    while (inner && inner != scope)
        inner = inner->parent;
    return inner == scope;
}

/* The branches that leave the loop or, failing those, that go back to its head. */
static GArray *controlling_steps(const struct flow_graph *graph, const struct machine_loop *loop)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(int));
    for (int closing = 0; closing <= 1 && !steps->len; closing++)
        for (guint i = 0; i < loop->blocks->len; i++) {
            const struct basic_block *block = &graph->blocks[g_array_index(loop->blocks, int, i)];
            for (int edge = block->first_edge; edge < block->first_edge + block->edge_count; edge++)
                if (closing ? graph->edges[edge] == loop->head
                            : !flow_graph_holds(graph, loop->head, graph->edges[edge])) {
                    g_array_append_val(steps, block->last_step);
                    break;
                }
        }
    return steps;
}

/* Its inner loops count, since the tests that a vectorizer puts before them belong to no inlined function. */
static void count_steps(const struct anatomy *anatomy, const struct machine_loop *loop,
                        const struct debug_scope *scope, unsigned *inside, unsigned *all)
{
    FOR_EACH_STEP (anatomy->graph, loop, step)
        if (!anatomy->graph->steps[step].is_padding) {
            ++*all;
            *inside += is_inside(anatomy->places[step].scope, scope);
        }
    for (const struct machine_loop *inner = loop->first_inner; inner; inner = inner->next)
        count_steps(anatomy, inner, scope, inside, all);
}

static bool holds_loop(const struct anatomy *anatomy, const struct machine_loop *loop,
                       const struct debug_scope *scope)
{
    unsigned inside = 0, all = 0;
    count_steps(anatomy, loop, scope, &inside, &all);
    return inside >= HOLDING_SHARE * all;
}

static const GPtrArray *source_of(const struct anatomy *anatomy, const char *file)
{
    return source_files_find(anatomy->binary->sources, anatomy->function, file)->lines;
}

/* Whether the source text shows that an inlined function has no loop up to this test. The test is then a
 * vectorizer's, for a loop of the caller. */
static bool is_straight_code(const struct anatomy *anatomy, const struct debug_scope *scope,
                             struct source_place test)
{
    struct position start = debug_info_declared_at(anatomy->binary->debug_info, scope->die),
                    end = position_in_scope(test, scope);
    return scope->language != LANGUAGE_FORTRAN && start.file && start.file == end.file &&
           source_text_lacks_loop(source_of(anatomy, start.file), start.line, end.line);
}

/* Every exit is in the loop's own function or in one inlined there, so the outermost of their scopes is it,
 * unless it is a mere test inlined into the loop. */
static const struct debug_scope *scope_of_loop(const struct anatomy *anatomy, const struct machine_loop *loop,
                                               GArray *controls)
{
    struct source_place test = anatomy->places[controls->len ? g_array_index(controls, int, 0)
                                                             : anatomy->graph->blocks[loop->head].first_step];
    const struct debug_scope *scope = test.scope;
    for (guint i = 1; i < controls->len; i++) {
        const struct debug_scope *other = anatomy->places[g_array_index(controls, int, i)].scope;
        while (scope && scope->parent && other && !is_inside(other, scope))
            scope = scope->parent;
    }
    while (scope && scope->parent &&
           (!holds_loop(anatomy, loop, scope) || is_straight_code(anatomy, scope, test)))
        scope = scope->parent;
    return scope;
}

static bool comes_before(struct position a, struct position b)
{
    return a.line &&
           (!b.line || (a.file == b.file && (a.line < b.line || (a.line == b.line && a.column < b.column))));
}

static struct position first_test(const struct anatomy *anatomy, GArray *controls,
                                  const struct debug_scope *scope)
{
    struct position first = {0};
    FOR_EACH_ELEMENT (controls, const int, control) {
        struct position test = position_in_scope(anatomy->places[*control], scope);
        if (comes_before(test, first))
            first = test;
    }
    return first;
}

/* Code that a vectorizer adds belongs to no inlined function. That must not lift a loop out of the function
 * in which the loop around it lies. */
static const struct debug_scope *scope_within_outer(const struct anatomy *anatomy,
                                                    const struct machine_loop *loop, GArray *controls)
{
    const struct debug_scope *own = scope_of_loop(anatomy, loop, controls);
    const struct debug_scope *outer = loop->outer ? loop->outer->place.scope : NULL;
    return outer && is_inside(outer, own) && first_test(anatomy, controls, outer).line ? outer : own;
}

/* The loop around it has its scope already. */
static void place_loop(const struct anatomy *anatomy, struct machine_loop *loop)
{
    g_autoptr(GArray) controls = controlling_steps(anatomy->graph, loop);
    const struct debug_scope *scope = scope_within_outer(anatomy, loop, controls);
    struct position first = first_test(anatomy, controls, scope);

    bool has_test = first.line != 0;
    FOR_EACH_STEP (anatomy->graph, loop, step) {
        struct position position = position_in_scope(anatomy->places[step], scope);
        if (!has_test && comes_before(position, first))
            first = position;
        if (position.file == first.file)
            loop->last_line = MAX(loop->last_line, position.line);
    }
    loop->place = (struct source_place){scope, first};
}

static struct position position_of(const struct anatomy *anatomy, const struct machine_loop *loop, int step)
{
    struct position position = position_in_scope(anatomy->places[step], loop->place.scope);
    return position.file == loop->place.position.file ? position : (struct position){0};
}

/* Whether the loop does one of `operations` at this position. gfortran's columns tell nothing apart. */
static bool works_at(const struct anatomy *anatomy, const struct machine_loop *loop, struct position position,
                     unsigned operations)
{
    FOR_EACH_STEP (anatomy->graph, loop, step) {
        struct position own = anatomy->graph->steps[step].operations & operations
                                  ? position_of(anatomy, loop, step)
                                  : (struct position){0};
        if (own.line == position.line && (own.column == position.column || is_fortran(loop)))
            return true;
    }
    return false;
}

/* The line of an inner loop in the scope of the outer one, or 0. */
static unsigned line_in_outer(const struct machine_loop *inner, const struct machine_loop *outer)
{
    struct position position = position_in_scope(inner->place, outer->place.scope);
    return position.file == outer->place.position.file ? position.line : 0;
}

/* A vectorizer makes a new test, which has no line and so appears under that of the statement before it. */
static bool has_borrowed_line(const struct anatomy *anatomy, const struct machine_loop *loop)
{
    unsigned line = loop->place.position.line;
    for (const struct machine_loop *inner = loop->first_inner; line && inner; inner = inner->next) {
        unsigned inner_line = line_in_outer(inner, loop);
        if (inner_line &&
            (inner_line < line || (inner_line == line && is_fortran(loop) && inner->on_body_line)))
            return true;
    }
    /* A test may load too, but Fortran's source text will tell whether it is one. */
    bool can_check =
        loop->place.position.file && is_fortran(loop) && source_of(anatomy, loop->place.position.file)->len;
    return line &&
           works_at(anatomy, loop, loop->place.position, can_check ? ~STEP_CALL : ~(STEP_LOAD | STEP_CALL));
}

/* The loop's own line lies after that of the nearest loop around it that is sure of its line. */
static unsigned line_of_surroundings(const struct machine_loop *loop)
{
    for (const struct machine_loop *outer = loop->outer; outer; outer = outer->outer)
        if (!outer->on_body_line && outer->place.scope == loop->place.scope &&
            outer->place.position.file == loop->place.position.file)
            return outer->place.position.line;
    return 0;
}

/* The last line on which its `for` or `do` can be. */
static unsigned start_of_body(const struct anatomy *anatomy, const struct machine_loop *loop, unsigned after)
{
    unsigned first = loop->place.position.line;
    FOR_EACH_STEP (anatomy->graph, loop, step) {
        unsigned line = anatomy->graph->steps[step].operations ? position_of(anatomy, loop, step).line : 0;
        if (line > after)
            first = MIN(first, line);
    }
    for (const struct machine_loop *inner = loop->first_inner; inner; inner = inner->next)
        if (line_in_outer(inner, loop) > after)
            first = MIN(first, line_in_outer(inner, loop) - !inner->on_body_line);
    return first;
}

/* The guard that skips an empty loop, and the scalar copy's test, do have the loop's line. */
static struct position nearest_test(const struct anatomy *anatomy, const struct machine_loop *loop,
                                    unsigned after, unsigned body)
{
    FOR_EACH_IN (anatomy->machine_loops, const struct machine_loop, earlier)
        if (earlier->place.scope == loop->place.scope && earlier->last_line < body && !earlier->first_inner)
            after = MAX(after, earlier->last_line);
    struct position nearest = {0};
    for (int block = 0; block < anatomy->graph->block_count; block++) {
        if (anatomy->graph->blocks[block].edge_count != 2)
            continue;
        struct position test = position_of(anatomy, loop, anatomy->graph->blocks[block].last_step);
        if (test.line > MAX(after, nearest.line) && test.line <= body && !works_at(anatomy, loop, test, ~0U))
            nearest = test;
    }
    return nearest;
}

/* In Fortran the loop may be an array assignment and have no other line. Only the source text tells for sure.
 */
static void find_own_line(const struct anatomy *anatomy, struct machine_loop *loop)
{
    unsigned after = line_of_surroundings(loop), body = start_of_body(anatomy, loop, after);
    struct position own = {.file = loop->place.position.file};
    if (own.file && is_fortran(loop) && source_of(anatomy, own.file)->len)
        own.line = source_text_open_do(source_of(anatomy, own.file), body);
    else
        own = nearest_test(anatomy, loop, after, body);
    if (own.line > after) {
        loop->place.position = own;
        loop->on_body_line = false;
    }
}

/* clang gives the test of an OpenMP loop the line of its pragma. That line is right only for the loop that
 * fetches chunks, which has the real one inside it. */
static void leave_pragma(const struct anatomy *anatomy, struct machine_loop *loop)
{
    struct position *position = &loop->place.position;
    unsigned line =
        position->file ? source_text_for_after_pragma(source_of(anatomy, position->file), position->line) : 0;
    for (const struct machine_loop *inner = loop->first_inner; line && inner; inner = inner->next)
        if (line_in_outer(inner, loop) == line)
            return;
    position->line = line ? line : position->line;
}

void anatomy_place_loops(const struct anatomy *anatomy)
{
    struct machine_loop **loops = (struct machine_loop **)anatomy->machine_loops->pdata;
    for (guint i = 0; i < anatomy->machine_loops->len; i++)
        place_loop(anatomy, loops[i]);
    for (guint i = anatomy->machine_loops->len; i-- > 0;)
        loops[i]->on_body_line = has_borrowed_line(anatomy, loops[i]);
    for (guint i = anatomy->machine_loops->len; i-- > 0;)
        if (has_borrowed_line(anatomy, loops[i]))
            find_own_line(anatomy, loops[i]);
    for (guint i = 0; i < anatomy->machine_loops->len; i++)
        leave_pragma(anatomy, loops[i]);
}
