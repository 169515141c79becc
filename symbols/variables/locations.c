#include "symbols/variables/locations.h"

#include <dwarf.h>

#define MAX_STACK_DEPTH 8

struct evaluation {
    const struct location_context *context;
    Dwarf_Attribute *attribute;
    uint64_t address;
    const struct symbolic *stack[MAX_STACK_DEPTH];
    size_t depth;
    bool is_value, has_failed;
};

static void push(struct evaluation *evaluation, const struct symbolic *value)
{
    evaluation->has_failed |= !value || evaluation->depth == MAX_STACK_DEPTH;
    if (!evaluation->has_failed)
        evaluation->stack[evaluation->depth++] = value;
}

static const struct symbolic *pop(struct evaluation *evaluation)
{
    evaluation->has_failed |= !evaluation->depth;
    return evaluation->depth ? evaluation->stack[--evaluation->depth]
                             : symbolic_number(evaluation->context->pool, 0, 1);
}

/* NO_REGISTER unless the operation names one as a location. */
static int named_register(const Dwarf_Op *operation)
{
    if (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31)
        return effect_register_of_dwarf(operation->atom - DW_OP_reg0);
    return operation->atom == DW_OP_regx ? effect_register_of_dwarf(operation->number) : NO_REGISTER;
}

static const struct symbolic *register_plus(const struct location_context *context, int number,
                                            uint64_t offset)
{
    return number == NO_REGISTER
               ? NULL
               : symbolic_offset(context->pool, register_trace_value(context->trace, number),
                                 (int64_t)offset);
}

static const struct symbolic *frame_plus(const struct evaluation *evaluation, uint64_t offset)
{
    const struct location_context *context = evaluation->context;
    Dwarf_Attribute base = context->frame_base;
    Dwarf_Op *operations;
    size_t count;
    if (!base.valp || dwarf_getlocation_addr(&base, evaluation->address, &operations, &count, 1) != 1 ||
        count != 1)
        return NULL;
    if (operations->atom != DW_OP_call_frame_cfa)
        return register_plus(context, named_register(operations), offset);
    return symbolic_offset(context->pool,
                           register_trace_at_entry(context->trace, register_roles.stack_pointer),
                           (int64_t)(offset + (uint64_t)register_roles.frame_bytes_at_entry));
}

static const struct symbolic *value_at_entry(const struct evaluation *evaluation, const Dwarf_Op *operation)
{
    Dwarf_Attribute inner;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation_attr(evaluation->attribute, operation, &inner) != 0 ||
        dwarf_getlocation(&inner, &operations, &count) != 0 || count != 1 ||
        named_register(operations) == NO_REGISTER)
        return NULL;
    return register_trace_at_entry(evaluation->context->trace, named_register(operations));
}

static const struct symbolic *indexed_address(const struct evaluation *evaluation, const Dwarf_Op *operation)
{
    Dwarf_Attribute inner;
    Dwarf_Addr address;
    return dwarf_getlocation_attr(evaluation->attribute, operation, &inner) == 0 &&
                   dwarf_formaddr(&inner, &address) == 0
               ? symbolic_number(evaluation->context->pool, (int64_t)address, 0)
               : NULL;
}

static const struct symbolic *calculate(struct evaluation *evaluation, uint8_t atom)
{
    struct symbolic_pool *pool = evaluation->context->pool;
    const struct symbolic *right = pop(evaluation), *left = pop(evaluation);
    if (atom == DW_OP_plus || atom == DW_OP_minus)
        return symbolic_add(pool, left, atom == DW_OP_plus ? 1 : -1, right);
    if (symbolic_period(right) || (atom == DW_OP_shl && (uint64_t)right->constant >= 32))
        return NULL;
    return symbolic_add(pool, symbolic_number(pool, 0, 0),
                        atom == DW_OP_shl ? INT64_C(1) << right->constant : right->constant, left);
}

/* What an operation pushes; NULL if it is not understood. */
static const struct symbolic *operate(struct evaluation *evaluation, const Dwarf_Op *operation)
{
    const struct location_context *context = evaluation->context;
    switch (operation->atom) {
    case DW_OP_lit0 ... DW_OP_lit31:
        return symbolic_number(context->pool, operation->atom - DW_OP_lit0, 0);
    case DW_OP_addr:
    case DW_OP_const1u ... DW_OP_consts:
        return symbolic_number(context->pool, (int64_t)operation->number, 0);
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        return indexed_address(evaluation, operation);
    case DW_OP_reg0 ... DW_OP_reg31:
    case DW_OP_regx:
        evaluation->is_value = true;
        return register_plus(context, named_register(operation), 0);
    case DW_OP_breg0 ... DW_OP_breg31:
        return register_plus(context, effect_register_of_dwarf(operation->atom - DW_OP_breg0),
                             operation->number);
    case DW_OP_bregx:
        return register_plus(context, effect_register_of_dwarf(operation->number), operation->number2);
    case DW_OP_fbreg:
        return frame_plus(evaluation, operation->number);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        return value_at_entry(evaluation, operation);
    case DW_OP_deref:
        return register_trace_load(context->trace, pop(evaluation));
    case DW_OP_plus_uconst:
        return symbolic_offset(context->pool, pop(evaluation), (int64_t)operation->number);
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_mul:
    case DW_OP_shl:
        return calculate(evaluation, operation->atom);
    case DW_OP_stack_value:
        evaluation->is_value = true;
        return pop(evaluation);
    default:
        return NULL;
    }
}

void locations_evaluate(const struct location_context *context, Dwarf_Attribute *attribute,
                        const Dwarf_Op *operations, size_t count, uint64_t address, GArray *pieces)
{
    if (!register_trace_seek(context->trace, address))
        return;
    for (size_t i = 0, offset = 0; i < count; i++) {
        struct evaluation evaluation = {.context = context, .attribute = attribute, .address = address};
        for (; i < count && operations[i].atom != DW_OP_piece; i++)
            if (operations[i].atom == DW_OP_bit_piece)
                return;
            else if (!evaluation.has_failed)
                push(&evaluation, operate(&evaluation, &operations[i]));
        struct variable_piece piece = {offset, i < count ? operations[i].number : 0, pop(&evaluation),
                                       !evaluation.is_value};
        if (!evaluation.has_failed)
            g_array_append_val(pieces, piece);
        offset += piece.bytes;
    }
}
