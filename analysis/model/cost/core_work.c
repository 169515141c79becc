#include "analysis/model/cost/core_work.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "common/arrays.h"

#define MISPREDICTION_CYCLES 15
#define BUSY_COPY_SHARE 0.3 /* of the main copy's instructions; a remainder has fewer */
#define SHUFFLE_CYCLES 0.5
#define SINGLE_DIVIDE_SHARE 0.75 /* of the time for a double, for a float */
#define SINGLE_ROOT_SHARE 0.5
/* An array is seldom aligned to more than this, and a wider access that crosses a line counts twice. */
#define USUAL_ALIGNMENT 16
/* Units that are about equally busy get in each other's way; they add up in this norm. */
#define UNITS_NORM 4

struct core_times core_work_times(const struct core_work *work, const struct prices *prices)
{
    const double *ns = prices->ns;
    const double units_ns[] = {work->instructions * ns[PRICE_INSTRUCTION], work->loads * ns[PRICE_LOAD],
                               work->stores * ns[PRICE_STORE],
                               work->arithmetic * ns[PRICE_ARITHMETIC] +
                                   work->shuffles * SHUFFLE_CYCLES * ns[PRICE_CYCLE],
                               work->trips * ns[PRICE_CYCLE]};
    double powers = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(units_ns); i++)
        powers += pow(fmax(units_ns[i], 0), UNITS_NORM);
    return (struct core_times){pow(powers, 1.0 / UNITS_NORM) + work->atomics * ns[PRICE_ATOMIC],
                               work->divide_ns, work->chain_ns,
                               work->rare_turns * MISPREDICTION_CYCLES * ns[PRICE_CYCLE]};
}

double core_divide_ns(const struct prices *prices, enum operation_kind kind, double lanes,
                      double element_bytes)
{
    if (kind == OPERATION_INTEGER_DIVIDE)
        return prices->ns[PRICE_INTEGER_DIVIDE];
    if (kind != OPERATION_DIVIDE && kind != OPERATION_ROOT)
        return 0;
    double doubles = lanes * element_bytes / sizeof(double);
    double ns = fmax(prices->ns[PRICE_DIVIDE], doubles * prices->ns[PRICE_VECTOR_DIVIDE]);
    if (kind == OPERATION_DIVIDE)
        return element_bytes == sizeof(float) ? SINGLE_DIVIDE_SHARE * ns : ns;
    ns *= prices->ns[PRICE_ROOT] / prices->ns[PRICE_DIVIDE];
    return element_bytes == sizeof(float) ? SINGLE_ROOT_SHARE * ns : ns;
}

double core_crossing_share(double access_bytes)
{
    return fmax(fmin(access_bytes, LINE_BYTES) - USUAL_ALIGNMENT, 0) / LINE_BYTES;
}

double core_exposed_share(double instructions, double runs)
{
    return share_or_zero(instructions, instructions + runs * WAITING_INSTRUCTIONS);
}

static void add_operation(struct loop_code *code, const struct machine_operation *operation,
                          const struct prices *prices)
{
    const struct operations_row *row = operation->row;
    struct core_work *work = &code->work;
    enum operation_kind kind = operation_kind_of(operation);
    double count = operation->executions;
    double crossings = count * core_crossing_share((double)row->vector_bytes);
    work->loads += row->traits & OPERATION_LOADS ? crossings : 0;
    work->stores += row->traits & OPERATION_STORES ? crossings : 0;
    work->arithmetic += kind >= OPERATION_ADD && kind <= OPERATION_CONVERT ? count : 0;
    work->shuffles += kind == OPERATION_SHUFFLE ? count : 0;
    work->atomics += row->traits & OPERATION_ATOMIC ? count : 0;
    work->rare_turns += operation->rare_turns;
    work->divide_ns +=
        count * core_divide_ns(prices, kind, operation_lanes(operation), (double)row->element_bytes);
    code->calls += kind == OPERATION_CALL ? count : 0;
    code->local_accesses += row->traits & OPERATION_LOCAL ? count : 0;
}

static const GArray *forwardings_in(void *report, uint64_t load)
{
    return dependences_forwardings(report, load);
}

static void add_copy(struct loop_code *code, const struct machine_body *body, struct report *report)
{
    code->work.trips += body->trips;
    if (body->has_inner_loops || body->trips == 0)
        return;
    struct chains chains = chains_find(body, report_prices(report), forwardings_in, report);
    code->work.chain_ns += body->trips * chains.longest.trip_ns *
                           (chains.longest.restarts ? core_exposed_share(body->instructions, body->runs) : 1);
    if (!code->main || body->instructions > code->main->instructions) {
        code->main = body;
        code->chains = chains;
    }
}

static struct loop_code read_loop(struct report *report, const struct program_loop *loop)
{
    const struct code_work *counts = &loop->work;
    const struct prices *prices = report_prices(report);
    const GPtrArray *bodies = machine_code_bodies(report, loop);
    struct loop_code code = {.work = {.instructions = or_else(counts->instructions, 0),
                                      .loads = or_else(counts->reads + counts->prefetches, 0),
                                      .stores = or_else(counts->writes, 0)}};
    if (bodies->len == 0 && counts->flop_instructions > 0) {
        double lanes = fmax(counts->flops / counts->flop_instructions, 1);
        code.work.arithmetic = counts->flop_instructions;
        code.work.divide_ns =
            counts->divide_flops / lanes * core_divide_ns(prices, OPERATION_DIVIDE, lanes, sizeof(double));
    }
    FOR_EACH_IN (bodies, const struct machine_body, body) {
        if (body->is_loop && body->loop == loop)
            add_copy(&code, body, report);
        FOR_EACH_ELEMENT (body->operations, const struct machine_operation, operation)
            if (operation->loop == loop)
                add_operation(&code, operation, prices);
    }
    FOR_EACH_IN (bodies, const struct machine_body, body)
        if (code.main && body->loop == loop && body->is_loop && !body->has_inner_loops &&
            body->instructions >= BUSY_COPY_SHARE * code.main->instructions)
            code.busy_instructions += body->instructions;
    return code;
}

static void *create_codes(G_GNUC_UNUSED struct report *report)
{
    return slots_create();
}

const struct loop_code *loop_code_of(struct report *report, const struct program_loop *loop)
{
    static const struct model_kind kind = {create_codes, (GDestroyNotify)g_hash_table_unref};
    GHashTable *codes = report_model(report, &kind);
    struct loop_code *code = FIND_SLOT(codes, (uintptr_t)loop);
    if (!code)
        *(code = SLOT(codes, struct loop_code, (uintptr_t)loop)) = read_loop(report, loop);
    return code;
}
