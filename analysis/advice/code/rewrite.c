#include "analysis/advice/code/rewrite.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "common/arrays.h"

#define RARE_IN_TRIPS 0.02 /* a call or a branch that comes this seldom is a check for an error */
#define MAX_CHOICES 2      /* branches in a trip that vectors can do by masks */
#define MIN_RUN_ELEMENTS 12
#define MAX_IRREGULAR_SHARE 0.2 /* with more, the order of the accesses is the first thing to fix */
#define VECTOR_OVERHEAD 1.15    /* moves, masks and conversions that scalar code does not need */
#define RUN_INSTRUCTIONS 12     /* to set a vector loop up, and to finish it */
#define EDGE_TURNS 2.5          /* in a run, at most, of a test for the first or last element */
#define MOST_PACKED 0.5         /* of the arithmetic */
#define PAIR_SHUFFLES 0.15      /* for each instruction of arithmetic */
#define FUSING_PAIRS 0.85       /* of the additions or the multiplications, whichever are fewer */
#define FIELD_STEP 1.2          /* times an access: a longer step leaves data out */
#define FUSED_SHARE 0.7         /* of the arithmetic that is left with FMA */

/* The copies that unrolling makes share their line, and the fields of a record seldom do. */
static double most_on_a_line(const struct access_group *group)
{
    g_autoptr(GHashTable) counts = slots_create();
    double most = 1;
    FOR_EACH_ELEMENT (group->members, const struct group_member, member)
        most = fmax(most, ++*SLOT(counts, double, member->place.line));
    return most;
}

static void classify_accesses(const struct program_loop *loop, struct loop_shape *shape)
{
    FOR_EACH_IN (loop->groups, const struct access_group, group) {
        double share = share_or_zero(group->accesses, loop->work.accesses);
        double stride_bytes = group->pattern == PATTERN_STRIDED ? fabs(group->strides[0].bytes) : 0;
        bool jumps = group_is_irregular(group) || group->pattern == PATTERN_NEARBY;
        if (group->traits & TRAIT_STACK && stride_bytes == 0)
            continue;
        if (jumps || stride_bytes / MAX(group->members->len, 1) >=
                         LINE_BYTES * MAX(group->access_bytes / sizeof(double), 1))
            shape->irregular += share;
        else if (stride_bytes > 0 && fmax(group_step_bytes(group), stride_bytes / most_on_a_line(group)) >
                                         FIELD_STEP * group->access_bytes)
            shape->fields += share;
        shape->is_plain &= !(jumps && group->writes > RARE_IN_TRIPS * shape->elements);
    }
}

static double integer_bytes(const struct program_loop *loop)
{
    double bytes = share_of(loop->work.accessed_bytes, loop->work.accesses);
    return bytes >= 1 && bytes <= sizeof(uint64_t) ? exp2(round(log2(bytes))) : sizeof(int);
}

struct loop_shape rewrite_shape(struct report *report, const struct program_loop *loop)
{
    const struct loop_code *code = loop_code_of(report, loop);
    const struct machine_body *body = code->main;
    if (!body)
        return (struct loop_shape){0};
    struct loop_shape shape = {0};
    double vector_bytes = 0, choices = 0, accesses = 0, indexed = 0, arithmetic = 0, packed = 0;
    bool has_extended = false, has_roots = false, has_calls = false;
    FOR_EACH_ELEMENT (body->operations, const struct machine_operation, operation) {
        const struct operations_row *row = operation->row;
        has_calls |= row->kind == OPERATION_CALL;
        if (operation->executions <= RARE_IN_TRIPS * body->trips)
            continue;
        shape.element_bytes = fmax(shape.element_bytes, (double)MIN(row->element_bytes, sizeof(double)));
        accesses += operation->moves;
        indexed += operation->is_indexed;
        /* Compilers also use packed integer instructions on one element. */
        if (loop->work.flops > 0 ? row->element_bytes : operation->moves)
            vector_bytes = fmax(vector_bytes, (double)MIN(row->vector_bytes, LINE_BYTES));
        has_extended |= row->kind >= OPERATION_ADD && row->kind <= OPERATION_ROOT && !row->element_bytes;
        if (row->kind >= OPERATION_ADD && row->kind <= OPERATION_ROOT) {
            arithmetic += operation->executions;
            packed += row->vector_bytes ? operation->executions : 0;
        }
        has_roots |= row->kind == OPERATION_ROOT;
        bool is_inner_branch = row->kind == OPERATION_BRANCH && !(row->traits & OPERATION_LEAVES);
        choices += is_inner_branch && operation->rare_turns > RARE_IN_TRIPS * body->trips;
        shape.has_edge_tests |=
            is_inner_branch && operation->varies && !operation->is_from_data &&
            operation->rare_turns <= fmax(EDGE_TURNS * body->runs, RARE_IN_TRIPS * body->trips);
    }
    const struct chains *chains = &code->chains;
    shape.has_floats = shape.element_bytes > 0;
    shape.element_bytes = shape.has_floats ? shape.element_bytes : integer_bytes(loop);
    /* A few vectors among scalars hold the parts of one element. An ordered sum has scalar additions, though.
     */
    bool is_scalar = packed < MOST_PACKED * arithmetic && !chains_have(chains, CHAIN_SUM);
    shape.lanes = is_scalar ? 1 : fmax(vector_bytes / shape.element_bytes, 1);
    shape.elements = body->trips * shape.lanes;
    shape.run_elements = body->runs > 0 ? shape.elements / body->runs : INFINITY;
    shape.has_pairs = shape.has_floats && shape.lanes == 2 &&
                      code->work.shuffles > PAIR_SHUFFLES * code->work.arithmetic &&
                      !chains_have(chains, CHAIN_SUM);
    shape.checks_roots = has_roots && has_calls;
    shape.has_choices = choices > 0;
    shape.has_ordered_sum = (chains_have(chains, CHAIN_SUM) || chains_have(chains, CHAIN_EXTREME)) &&
                            !chains->longest.is_in_vectors;
    shape.is_plain = !has_extended && code->calls <= RARE_IN_TRIPS * body->trips && choices <= MAX_CHOICES &&
                     !chains->ends_on_data && !chains_have(chains, CHAIN_RECURRENCE) &&
                     !chains_have(chains, CHAIN_CHASE) && code->work.atomics == 0;
    classify_accesses(loop, &shape);
    shape.indexed = share_or_zero(indexed, accesses);
    shape.irregular = fmax(shape.irregular, shape.indexed);
    return shape;
}

bool shape_suits_vectors(const struct loop_shape *shape)
{
    return shape->is_plain && shape->run_elements >= MIN_RUN_ELEMENTS &&
           shape->irregular <= MAX_IRREGULAR_SHARE;
}

/* How many times as often an instruction runs with `lanes` elements in a trip. */
static double operation_scale(const struct machine_operation *operation, const struct loop_shape *shape,
                              double lanes)
{
    const struct operations_row *row = operation->row;
    if (row->kind == OPERATION_SHUFFLE && shape->has_ordered_sum)
        return 0;
    bool is_on_data = operation->is_from_data || row->element_bytes || row->traits & OPERATION_STORES;
    return (is_on_data && !row->vector_bytes ? 1 : shape->lanes) / lanes;
}

static void add_operation(struct core_work *work, const struct machine_operation *operation, double count,
                          double lanes, const struct prices *prices)
{
    const struct operations_row *row = operation->row;
    enum operation_kind kind = operation_kind_of(operation);
    work->instructions += count;
    work->loads += row->traits & OPERATION_LOADS ? count : 0;
    work->stores += row->traits & OPERATION_STORES ? count : 0;
    work->arithmetic += kind >= OPERATION_ADD && kind <= OPERATION_CONVERT ? count : 0;
    work->divide_ns += kind == OPERATION_INTEGER_DIVIDE
                           ? operation->executions * prices->ns[PRICE_INTEGER_DIVIDE]
                           : count * core_divide_ns(prices, kind, lanes, (double)row->element_bytes);
}

static void change_chain(struct core_work *work, const struct loop_code *code, const struct loop_shape *shape,
                         enum chain_fate fate, double lanes, const struct prices *prices)
{
    const struct chain *chain = &code->chains.longest;
    double sums =
        fmax(chain->links[OPERATION_ADD] + chain->links[OPERATION_FMA] + chain->links[OPERATION_EXTREME], 1) *
        code->main->trips * (chain->is_in_vectors ? shape->lanes : 1) / lanes;
    double exposed = core_exposed_share(work->instructions, code->main->runs);
    switch (fate) {
    case CHAIN_STAYS:
        work->chain_ns = chain->kind == CHAIN_COUNTER ? 0 : code->work.chain_ns;
        break;
    case CHAIN_IN_VECTORS:
        work->chain_ns = chain->kind == CHAIN_COUNTER ? 0 : sums * prices->ns[PRICE_ADD_LATENCY] * exposed;
        break;
    case CHAIN_GOES:
        work->loads += chain->is_through_memory ? 0 : sums;
        work->instructions += chain->is_through_memory ? 0 : 2 * sums;
        work->stores = fmax(work->stores, sums);
        break;
    case CHAIN_COMES:
        work->chain_ns = shape->elements / lanes * prices->ns[PRICE_ADD_LATENCY];
        break;
    }
}

struct core_work rewrite_fused(struct report *report, const struct program_loop *loop)
{
    double counts[OPERATION_KINDS] = {0}, copies = 0;
    FOR_EACH_IN (machine_code_bodies(report, loop), const struct machine_body, body)
        FOR_EACH_ELEMENT (body->operations, const struct machine_operation, operation) {
            const struct operations_row *row = operation->row;
            double count = operation->loop == loop ? operation->executions : 0;
            counts[operation_kind_of(operation)] += count;
            copies += row->kind == OPERATION_MOVE && row->reads &&
                              !(row->traits & (OPERATION_LOADS | OPERATION_STORES))
                          ? count
                          : 0;
        }
    double pairs = FUSING_PAIRS * fmin(counts[OPERATION_ADD], counts[OPERATION_MULTIPLY]);
    struct core_work work = loop_code_of(report, loop)->work;
    work.instructions -= pairs + fmin(copies, pairs);
    work.arithmetic -= pairs;
    return work;
}

struct core_work rewrite_work(struct report *report, const struct program_loop *loop, struct rewrite rewrite)
{
    const struct loop_code *code = loop_code_of(report, loop);
    const struct prices *prices = report_prices(report);
    struct loop_shape shape = rewrite_shape(report, loop);
    if (!code->main)
        return code->work;
    double lanes = fmax(rewrite.vector_bytes / shape.element_bytes, 1),
           trips = code->main->trips * shape.lanes / lanes;
    struct core_work work = {.trips = trips,
                             .rare_turns = lanes > 1 ? code->main->runs : code->work.rare_turns};
    FOR_EACH_ELEMENT (code->main->operations, const struct machine_operation, operation) {
        /* Vectors go both ways at each choice. */
        bool is_masked =
            lanes > 1 && shape.has_choices && operation->executions > RARE_IN_TRIPS * code->main->trips;
        add_operation(&work, operation,
                      (is_masked ? code->main->trips : operation->executions) *
                          operation_scale(operation, &shape, lanes),
                      lanes, prices);
    }
    work.rare_turns = fmin(work.rare_turns, code->work.rare_turns);
    if (rewrite.fuses) {
        work.instructions -= (1 - FUSED_SHARE) * work.arithmetic;
        work.arithmetic *= FUSED_SHARE;
    }
    change_chain(&work, code, &shape, rewrite.chain, lanes, prices);
    if (lanes > shape.lanes) {
        double singles = rewrite.single_share * (lanes - 1),
               crossings = core_crossing_share(rewrite.vector_bytes);
        double leftovers =
            code->main->runs * (lanes - shape.lanes) / 2 * code->main->instructions / shape.elements;
        work.shuffles = singles * (work.loads + work.stores);
        work.instructions = work.instructions * (shape.lanes > 1 ? 1 : VECTOR_OVERHEAD) + work.shuffles +
                            leftovers + code->main->runs * RUN_INSTRUCTIONS;
        work.loads *= 1 + singles + crossings;
        work.stores *= 1 + singles + crossings;
    }
    /* Its other copies change alike, but for the remainders. */
    double copies = share_or_zero(code->busy_instructions, code->main->instructions);
    double *const figures[] = {&work.instructions, &work.loads, &work.stores,   &work.arithmetic,
                               &work.shuffles,     &work.trips, &work.divide_ns};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        *figures[i] *= copies;
    work.chain_ns *= rewrite.chain == CHAIN_STAYS ? 1 : copies;
    work.instructions += fmax(code->work.instructions - code->busy_instructions, 0);
    return work;
}
