#include "analysis/model/dependence/carried_values.h"

#include "analysis/base/numbers.h"
#include "analysis/model/dependence/dependences.h"
#include "analysis/model/dependence/sightings.h"

/* A holder of a value is a register, or a slot: the one address that one of the loop's stores writes. */
#define REGISTER_HOLDERS 64
#define HOLDERS 128

__extension__ typedef unsigned __int128 holder_set;

struct held_value {
    holder_set origins; /* the holders on whose values at the start of the trip it depends */
    holder_set mixed;   /* those of them that it did more to than add */
    bool is_data;       /* it comes of more than counting */
};

struct trip_values {
    struct report *report;
    const struct loop_body *body;
    struct held_value values[HOLDERS];
    uint64_t slot_stores[HOLDERS]; /* from REGISTER_HOLDERS on */
    int holders;
    holder_set written, read_first, operands;
    bool computes_with_fixed_slot;
};

static holder_set holder_bit(int number)
{
    return (holder_set)1 << number;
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

bool carried_registers_change(const struct run *run, uint64_t function, uint64_t machine_loop,
                              uint64_t registers)
{
    g_autoptr(GPtrArray) rows = list_operations(run, function, machine_loop);
    FOR_EACH_IN (rows, const struct operations_row, row)
        if (row->writes & registers)
            return true;
    return false;
}

static const struct body_access *find_access(const struct loop_body *body, uint64_t code)
{
    FOR_EACH_ACCESS (body, access)
        if (access->code == code)
            return access;
    return NULL;
}

static bool uses_slot(const struct trip_values *trip, const struct operations_row *row, unsigned trait)
{
    const struct body_access *access = row->traits & trait ? find_access(trip->body, row->code) : NULL;
    return access ? access_has_one_address(access) : row->traits & trait && row->traits & OPERATION_LOCAL;
}

static holder_set slot_of_store(const struct trip_values *trip, uint64_t code)
{
    for (int i = REGISTER_HOLDERS; i < trip->holders; i++)
        if (trip->slot_stores[i] == code)
            return holder_bit(i);
    return 0;
}

static holder_set slots_of_load(const struct trip_values *trip, const struct operations_row *row)
{
    holder_set slots = 0;
    if (uses_slot(trip, row, OPERATION_LOADS))
        FOR_EACH_ELEMENT (dependences_forwardings(trip->report, row->code), struct forwarding, forwarding)
            slots |= slot_of_store(trip, forwarding->store);
    return slots;
}

static struct held_value combine_values(const struct trip_values *trip, holder_set holders)
{
    struct held_value result = {0};
    for (int i = 0; i < trip->holders; i++)
        if (holders & holder_bit(i)) {
            result.origins |= trip->values[i].origins;
            result.mixed |= trip->values[i].mixed;
            result.is_data |= trip->values[i].is_data;
        }
    return result;
}

/* The inputs whose order among the trips matters by more than rounding. */
static holder_set mixed_inputs(const struct operations_row *row, holder_set slots)
{
    switch (row->kind) {
    case OPERATION_MOVE:
    case OPERATION_ADD:
    case OPERATION_EXTREME:
    case OPERATION_CONVERT:
    case OPERATION_SHUFFLE:
        return 0;
    case OPERATION_INTEGER:
        return row->marked ? row->reads & ~row->marked : row->reads | slots;
    case OPERATION_FMA:
        return (row->reads & ~row->marked) | (row->marked ? slots : 0);
    default:
        return row->reads | slots;
    }
}

/* Returns the origins of what it computes or stores. */
static holder_set run_operation(struct trip_values *trip, const struct operations_row *row)
{
    bool loads_slot = uses_slot(trip, row, OPERATION_LOADS);
    bool loads_data = row->traits & OPERATION_LOADS && !loads_slot;
    holder_set slots = slots_of_load(trip, row), outputs = row->writes | slot_of_store(trip, row->code);
    struct held_value result = combine_values(trip, row->reads | slots | (loads_data ? row->addresses : 0));
    result.mixed |= combine_values(trip, mixed_inputs(row, slots)).origins;
    /* A call changes registers whose old values mean nothing to it. */
    if (row->kind == OPERATION_CALL)
        result.origins = result.mixed = 0;
    result.is_data |= loads_data || (row->kind != OPERATION_MOVE && row->kind != OPERATION_INTEGER);
    trip->read_first |= (row->reads | row->addresses | slots) & ~trip->written;
    trip->operands |= row->kind >= OPERATION_ADD && row->kind <= OPERATION_EXTREME ? row->reads : 0;
    trip->computes_with_fixed_slot |= loads_slot && !slots && row->element_bytes;
    trip->written |= outputs;
    for (int i = 0; i < trip->holders; i++)
        if (outputs & holder_bit(i))
            trip->values[i] = result;
    return result.origins;
}

/* After any number of trips. */
static holder_set all_origins(const struct trip_values *trip, holder_set origins)
{
    for (holder_set before = 0; before != origins;) {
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

/* Only bursts tell which load reads which slot. */
static bool has_looks(struct report *report, const GPtrArray *operations)
{
    FOR_EACH_IN (operations, struct operations_row, row)
        if (sighted_dependences(report, row->code, 0)->looks)
            return true;
    return false;
}

static bool stores_at(const GPtrArray *stores, uint64_t addresses)
{
    FOR_EACH_IN (stores, struct operations_row, store)
        if (store->addresses == addresses)
            return true;
    return false;
}

/* Follows the values in some registers from the loop's end to its next start. They may go through memory at
 * an address that no trip changes, as does the seed of a generator. Returns the registers that then hold
 * them. */
static uint64_t follow_around(const struct trip_values *trip, uint64_t head, const GPtrArray *around,
                              uint64_t registers)
{
    uint64_t changed = (uint64_t)trip->written;
    FOR_EACH_IN (around, struct operations_row, row)
        changed |= row->writes;
    g_autoptr(GPtrArray) kept = g_ptr_array_new();
    for (int is_before = 0; is_before <= 1; is_before++)
        FOR_EACH_IN (around, struct operations_row, row) {
            if ((row->block < head) != is_before)
                continue;
            bool takes =
                row->reads & registers || (row->traits & OPERATION_LOADS && stores_at(kept, row->addresses));
            if (takes && row->traits & OPERATION_STORES && !(row->addresses & changed))
                g_ptr_array_add(kept, row);
            registers = takes ? registers | row->writes : registers & ~row->writes;
        }
    return registers;
}

/* Of some holders, those that the code around the loop sets afresh. */
static holder_set find_restarted(const struct trip_values *trip, const GPtrArray *operations,
                                 const GPtrArray *around, holder_set holders)
{
    const struct operations_row *first = operations->pdata[0];
    holder_set restarted = ~follow_around(trip, first->block, around, (uint64_t)holders);
    FOR_EACH_IN (around, struct operations_row, outer)
        if (outer->traits & OPERATION_STORES)
            FOR_EACH_IN (operations, struct operations_row, load)
                if (sighted_dependences(trip->report, load->code, outer->code)->backs[0])
                    restarted |= slots_of_load(trip, load);
    return restarted & holders;
}

struct carried_values carried_values_of(struct report *report, const struct program_loop *loop,
                                        const struct loop_body *body)
{
    struct carried_values carried = {0};
    const struct operations_row *busiest = busiest_operation(report, loop, body);
    if (!busiest || !busiest->machine_loop)
        return carried;
    g_autoptr(GPtrArray) operations = list_operations(report->run, loop->function, busiest->machine_loop);
    g_autofree holder_set *origins = g_new(holder_set, operations->len);
    struct trip_values trip = {.report = report, .body = body, .holders = REGISTER_HOLDERS};
    FOR_EACH_IN (operations, struct operations_row, row)
        if (trip.holders < HOLDERS && uses_slot(&trip, row, OPERATION_STORES))
            trip.slot_stores[trip.holders++] = row->code;
    if (trip.holders > REGISTER_HOLDERS && !has_looks(report, operations))
        return carried;
    for (int i = 0; i < trip.holders; i++)
        trip.values[i].origins = holder_bit(i);
    for (guint i = 0; i < operations->len; i++)
        origins[i] = run_operation(&trip, operations->pdata[i]);

    holder_set sums = 0;
    for (int i = 0; i < trip.holders; i++) {
        holder_set sources = all_origins(&trip, trip.values[i].origins);
        if (!(trip.read_first & trip.written & holder_bit(i)) ||
            !(trip.values[i].is_data || combine_values(&trip, sources).is_data))
            continue;
        sums |= sources & holder_bit(i);
        carried.delayed += !(sources & holder_bit(i));
    }
    for (guint i = 0; i < operations->len; i++) {
        const struct operations_row *row = operations->pdata[i];
        const struct body_access *store =
            row->traits & OPERATION_STORES ? find_access(body, row->code) : NULL;
        if (store && !access_stands_still(store) && all_origins(&trip, origins[i]) & sums)
            carried.recurrence = store;
    }
    g_autoptr(GPtrArray) around = list_operations(report->run, loop->function, busiest->outer_loop);
    carried.is_known = true;
    carried.has_sum = sums != 0;
    carried.sum_registers = (uint64_t)sums;
    holder_set lasting =
        around->len > 0 && sums ? sums & ~find_restarted(&trip, operations, around, sums) : 0;
    carried.outlives_run = lasting != 0;
    carried.has_state = (combine_values(&trip, lasting).mixed & lasting) != 0;
    carried.has_fixed_operand = trip.operands & ~trip.written || trip.computes_with_fixed_slot;
    return carried;
}
