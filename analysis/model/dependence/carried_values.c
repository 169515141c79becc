#include "analysis/model/dependence/carried_values.h"

#include "analysis/base/numbers.h"

#define REGISTER_BITS 64

/* What a register holds at some point of a trip. */
struct register_value {
    uint64_t origins; /* the registers on whose values at the start of the trip it depends */
    bool is_data;     /* it comes of more than counting */
};

struct trip_values {
    struct register_value values[REGISTER_BITS];
    uint64_t written, read_first, operands;
};

static uint64_t register_bit(int number)
{
    return UINT64_C(1) << number;
}

static int compare_operations(const void *left, const void *right)
{
    const struct operations_row *a = left, *b = right;
    return a->block != b->block ? compare_integers(a->block, b->block) : compare_integers(a->code, b->code);
}

/* In the order in which they run. */
static GPtrArray *list_operations(const struct run *run, uint64_t function, uint64_t machine_loop)
{
    GPtrArray *list = g_ptr_array_new();
    FOR_EACH_ROW (run, operations, row) {
        const struct codes_row *code =
            row->machine_loop == machine_loop ? FIND_ROW(run, codes, .code = row->code) : NULL;
        if (machine_loop && code && code->function == function)
            g_ptr_array_add(list, (void *)row);
    }
    sort_items(list, compare_operations);
    return list;
}

static struct register_value combine_values(const struct trip_values *trip, uint64_t registers)
{
    struct register_value result = {0};
    for (int i = 0; i < REGISTER_BITS; i++)
        if (registers & register_bit(i)) {
            result.origins |= trip->values[i].origins;
            result.is_data |= trip->values[i].is_data;
        }
    return result;
}

/* Returns the origins of what it computes or stores. */
static uint64_t run_operation(struct trip_values *trip, const struct operations_row *row)
{
    bool loads_data = (row->traits & (OPERATION_LOADS | OPERATION_LOCAL)) == OPERATION_LOADS;
    uint64_t inputs = row->reads | (loads_data ? row->addresses : 0);
    struct register_value result = combine_values(trip, inputs);
    /* A call changes registers whose old values mean nothing to it. */
    if (row->kind == OPERATION_CALL)
        result.origins = 0;
    result.is_data |= loads_data || (row->kind != OPERATION_MOVE && row->kind != OPERATION_INTEGER);
    trip->read_first |= (row->reads | row->addresses) & ~trip->written;
    trip->operands |= row->kind >= OPERATION_ADD && row->kind <= OPERATION_EXTREME ? row->reads : 0;
    trip->written |= row->writes;
    for (int i = 0; i < REGISTER_BITS; i++)
        if (row->writes & register_bit(i))
            trip->values[i] = result;
    return result.origins;
}

/* After any number of trips. */
static uint64_t all_origins(const struct trip_values *trip, uint64_t origins)
{
    for (uint64_t before = 0; before != origins;) {
        before = origins;
        origins |= combine_values(trip, origins).origins;
    }
    return origins;
}

static const struct operations_row *busiest_operation(struct report *report, const struct program_loop *loop,
                                                      const struct loop_body *body)
{
    const struct body_access *busiest = NULL;
    FOR_EACH_ACCESS (body, access)
        if (access->group->loop == loop && (!busiest || access->member->accesses > busiest->member->accesses))
            busiest = access;
    return busiest ? FIND_ROW(report->run, operations, .code = busiest->code) : NULL;
}

struct carried_values carried_values_of(struct report *report, const struct program_loop *loop,
                                        const struct loop_body *body)
{
    struct carried_values carried = {0};
    const struct operations_row *busiest = busiest_operation(report, loop, body);
    if (!busiest)
        return carried;
    g_autoptr(GPtrArray) operations = list_operations(report->run, loop->function, busiest->machine_loop);
    g_autofree uint64_t *origins = g_new(uint64_t, operations->len);
    struct trip_values trip = {0};
    for (int i = 0; i < REGISTER_BITS; i++)
        trip.values[i].origins = register_bit(i);
    for (guint i = 0; i < operations->len; i++)
        origins[i] = run_operation(&trip, operations->pdata[i]);

    uint64_t sums = 0;
    for (int i = 0; i < REGISTER_BITS; i++) {
        uint64_t sources = all_origins(&trip, trip.values[i].origins);
        if (!(trip.read_first & trip.written & register_bit(i)) ||
            !(trip.values[i].is_data || combine_values(&trip, sources).is_data))
            continue;
        sums |= sources & register_bit(i);
        carried.delayed += !(sources & register_bit(i));
    }
    for (guint i = 0; i < operations->len; i++) {
        const struct operations_row *row = operations->pdata[i];
        if (row->traits & OPERATION_STORES && all_origins(&trip, origins[i]) & sums)
            FOR_EACH_ACCESS (body, access)
                if (access->code == row->code && !access_stands_still(access))
                    carried.recurrence = access;
    }
    g_autoptr(GPtrArray) around = list_operations(report->run, loop->function, busiest->outer_loop);
    uint64_t restarted = 0;
    FOR_EACH_IN (around, struct operations_row, row)
        restarted |= row->writes & ~(row->kind == OPERATION_MOVE ? 0 : row->reads);
    carried.has_sum = sums != 0;
    carried.outlives_run = around->len > 0 && sums & ~restarted;
    carried.has_fixed_operand = trip.operands & ~trip.written;
    return carried;
}
