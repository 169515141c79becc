#include "symbols/variables/trace_state.h"

#include "profile/tables/ids.h"

static uint64_t origin_at(const struct register_trace *trace, size_t cell)
{
    return id_mix((uint64_t)trace->step, cell);
}

const struct symbolic *register_trace_value(const struct register_trace *trace, int number)
{
    return number >= 0 ? trace->state[number] : symbolic_number(trace->pool, 0, number == ANY_NUMBER);
}

const struct symbolic *register_trace_sum(const struct register_trace *trace, const struct register_sum *sum)
{
    const struct symbolic *total = symbolic_number(trace->pool, sum->constant, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(sum->registers); i++)
        if (sum->registers[i] != NO_REGISTER)
            total = symbolic_add(trace->pool, total, sum->factors[i],
                                 register_trace_value(trace, sum->registers[i]));
    return total;
}

size_t trace_slot_at(const struct register_trace *trace, const struct symbolic *address)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(trace->slots, address));
}

const struct symbolic *register_trace_load(const struct register_trace *trace, const struct symbolic *address)
{
    size_t slot = trace_slot_at(trace, address);
    return slot ? trace->state[slot]
                : symbolic_load(trace->pool, address, id_mix(origin_at(trace, 0), address->step));
}

const struct symbolic *register_trace_result(const struct register_trace *trace)
{
    return symbolic_unknown(trace->pool, UNKNOWN_RESULT, origin_at(trace, 0));
}

static const struct symbolic *product_of(const struct register_trace *trace, const struct register_sum *sum)
{
    uint64_t factor = 1;
    for (size_t i = 0; i < G_N_ELEMENTS(sum->registers); i++) {
        const struct symbolic *value = register_trace_value(trace, sum->registers[i]);
        factor *= MAX(
            greatest_common_divisor(symbolic_period(value), (uint32_t)ABS((int64_t)(int32_t)value->constant)),
            1);
    }
    return symbolic_add(trace->pool, symbolic_number(trace->pool, 0, 0), (int64_t)factor,
                        symbolic_unknown(trace->pool, UNKNOWN_NUMBER, origin_at(trace, 0)));
}

static const struct symbolic *outcome_of(const struct register_trace *trace,
                                         const struct register_effect *effect)
{
    if (effect->kind == EFFECT_NONE || effect->kind == EFFECT_CALL)
        return effect->kind == EFFECT_CALL ? register_trace_result(trace) : NULL;
    if (effect->kind == EFFECT_PRODUCT)
        return product_of(trace, &effect->value);
    const struct symbolic *value = register_trace_sum(trace, &effect->value);
    if (effect->kind == EFFECT_CHOICE)
        return symbolic_join(trace->pool, trace->state[effect->target], value, origin_at(trace, 0));
    if (effect->load_factor)
        return symbolic_add(trace->pool, value, effect->load_factor,
                            register_trace_load(trace, register_trace_sum(trace, &effect->address)));
    return value;
}

static void write_slots(struct register_trace *trace, const struct register_effect *effect,
                        const struct symbolic *stored)
{
    const struct symbolic *address = register_trace_sum(trace, &effect->address);
    if (!symbolic_is_frame_slot(address))
        return;
    for (int64_t at = -(address->constant & (POINTER_BYTES - 1)); at < effect->access_bytes;
         at += POINTER_BYTES) {
        size_t slot = trace_slot_at(trace, symbolic_offset(trace->pool, address, at));
        if (slot)
            trace->state[slot] = stored && !at
                                     ? stored
                                     : symbolic_unknown(trace->pool, UNKNOWN_POINTER, origin_at(trace, slot));
    }
}

void trace_take_step(struct register_trace *trace)
{
    const struct register_effect *effect = &trace->effects[trace->step];
    const struct symbolic *outcome = outcome_of(trace, effect);
    int stack = register_roles.stack_pointer;
    if (effect->writes && trace->cells > TRACED_REGISTERS)
        write_slots(trace, effect, effect->kind == EFFECT_STORE ? outcome : NULL);
    uint64_t changed = effect->new_pointers | effect->new_numbers | effect->new_data;
    for (int i = 0; i < TRACED_REGISTERS && changed >> i; i++) {
        if (outcome && i == effect->target)
            continue;
        if (effect->new_data >> i & 1)
            trace->state[i] = trace->data;
        else if (changed >> i & 1)
            trace->state[i] =
                symbolic_unknown(trace->pool, effect->new_numbers >> i & 1 ? UNKNOWN_NUMBER : UNKNOWN_POINTER,
                                 origin_at(trace, i));
    }
    if (outcome && effect->target >= 0)
        trace->state[effect->target] =
            outcome == trace->data ? symbolic_unknown(trace->pool, UNKNOWN_POINTER, origin_at(trace, 0))
                                   : outcome;
    /* Aligning the stack, or making room for an array of variable length, starts a new frame. */
    if (!symbolic_is_frame_slot(trace->state[stack]))
        trace->state[stack] = symbolic_unknown(trace->pool, UNKNOWN_FRAME, origin_at(trace, stack));
    trace->state[stack] = symbolic_offset(trace->pool, trace->state[stack], effect->stack_change_bytes);
    trace->step++;
}
