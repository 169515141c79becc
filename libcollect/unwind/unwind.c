#include "libcollect/unwind/unwind.h"

#include "libcollect/unwind/expression.h"

static bool decode(struct unwinder *unwinder, const struct module *module, uintptr_t address,
                   struct frame_description *description)
{
    return module && eh_frame_find(module, address, description) &&
           cfi_run(&unwinder->machine, description, address);
}

static enum rule_form simplify(const struct cfi_row *row, const struct frame_description *description,
                               struct frame_rule *rule)
{
    enum location_kind return_kind = row->columns[description->return_column].kind;
    if (return_kind == LOCATION_UNDEFINED)
        return FORM_ROOT;
    if (description->is_signal_frame || row->cfa.kind != LOCATION_IS_OFFSET ||
        return_kind != LOCATION_AT_OFFSET)
        return FORM_GENERAL;
    rule->cfa_register = row->cfa_register;
    rule->cfa_offset = row->cfa.number;
    rule->return_column = description->return_column;
    for (unsigned column = 0; column < CFI_COLUMNS; column++) {
        const struct location *location = &row->columns[column];
        if (location->kind == LOCATION_UNCHANGED || location->kind == LOCATION_UNDEFINED)
            continue;
        if (location->kind != LOCATION_AT_OFFSET || location->number != (int16_t)location->number ||
            rule->saved_count == RULE_MAX_SAVED || column == REGISTER_SP)
            return FORM_GENERAL;
        rule->saved_columns[rule->saved_count] = column;
        rule->saved_offsets[rule->saved_count++] = (int16_t)location->number;
    }
    return FORM_SIMPLE;
}

static __attribute__((noinline)) void learn_rule(struct unwinder *unwinder, uintptr_t address,
                                                 struct frame_rule *rule)
{
    *rule = (struct frame_rule){.module = modules_find(address)};
    struct frame_description description;
    if (decode(unwinder, rule->module, address, &description))
        rule->form = simplify(&unwinder->machine.row, &description, rule);
    /* A library may yet be loaded where there is none. */
    rule->address = rule->module ? address : 0;
}

static inline void move_to(struct unwinder *unwinder, uintptr_t address)
{
    struct frame_rule *rule = &unwinder->cache[address * 0x9e3779b97f4a7c15U >> (64 - UNWIND_CACHE_BITS)];
    if (rule->address != address)
        learn_rule(unwinder, address, rule);
    unwinder->rule = rule;
    unwinder->frame.address = address;
    unwinder->frame.module = rule->module;
}

static inline enum unwind_step return_to(struct unwinder *unwinder, uintptr_t pc, bool was_interrupted)
{
    pc &= RETURN_ADDRESS_MASK;
    if (pc == 0)
        return UNWIND_LOST;
    move_to(unwinder, was_interrupted ? pc : pc - 1);
    return UNWIND_CALLER;
}

static enum unwind_step step_simply(struct unwinder *unwinder, const struct frame_rule *rule)
{
    uintptr_t *registers = unwinder->frame.registers;
    uintptr_t cfa = registers[rule->cfa_register] + rule->cfa_offset;
    if (cfa <= registers[REGISTER_SP])
        return UNWIND_LOST;
    registers[rule->return_column] = 0;
    for (unsigned i = 0; i < rule->saved_count; i++)
        stack_read(&unwinder->stack, cfa + rule->saved_offsets[i], &registers[rule->saved_columns[i]]);
    registers[REGISTER_SP] = cfa;
    return return_to(unwinder, registers[rule->return_column], false);
}

/* The caller's value of one register; 0 if it cannot be had. */
static uintptr_t recover_column(struct unwinder *unwinder, unsigned column, uintptr_t cfa)
{
    const struct location *location = &unwinder->machine.row.columns[column];
    const uintptr_t *registers = unwinder->frame.registers;
    uintptr_t place = cfa + location->number, value = 0;
    if (location->kind == LOCATION_UNCHANGED || location->kind == LOCATION_UNDEFINED)
        return column == REGISTER_SP ? cfa : registers[column];
    if (location->kind == LOCATION_IN_REGISTER)
        return (uint32_t)location->number < CFI_COLUMNS ? registers[location->number] : 0;
    if (location->expression && !expression_evaluate(location, registers, &unwinder->stack, cfa, &place))
        return 0;
    if (location->kind == LOCATION_IS_OFFSET || location->kind == LOCATION_IS_EXPRESSION)
        return place;
    stack_read(&unwinder->stack, place, &value);
    return value;
}

static __attribute__((noinline)) enum unwind_step step_generally(struct unwinder *unwinder)
{
    struct stack_frame *frame = &unwinder->frame;
    const struct cfi_row *row = &unwinder->machine.row;
    struct frame_description description;
    if (!decode(unwinder, frame->module, frame->address, &description))
        return UNWIND_LOST;
    uintptr_t cfa;
    if (row->cfa.kind == LOCATION_IS_OFFSET)
        cfa = frame->registers[row->cfa_register] + row->cfa.number;
    else if (!expression_evaluate(&row->cfa, frame->registers, &unwinder->stack, 0, &cfa))
        return UNWIND_LOST;

    uintptr_t caller[CFI_COLUMNS];
    for (unsigned column = 0; column < CFI_COLUMNS; column++)
        caller[column] = recover_column(unwinder, column, cfa);
    uintptr_t pc = caller[description.return_column];
    if (pc == frame->registers[REGISTER_COUNT] && !description.is_signal_frame &&
        row->columns[description.return_column].kind == LOCATION_UNCHANGED)
        return UNWIND_LOST;
    memcpy(frame->registers, caller, sizeof caller);
    if (description.is_signal_frame)
        stack_reader_begin(&unwinder->stack, caller[REGISTER_SP]);
    return return_to(unwinder, pc, description.is_signal_frame);
}

enum unwind_step unwind_step(struct unwinder *unwinder)
{
    const struct frame_rule *rule = unwinder->rule;
    if (rule->form == FORM_SIMPLE)
        return step_simply(unwinder, rule);
    if (rule->form == FORM_GENERAL)
        return step_generally(unwinder);
    return rule->form == FORM_ROOT ? UNWIND_ROOT : UNWIND_LOST;
}

void unwind_set_stack(struct unwinder *unwinder, uintptr_t low, uintptr_t high)
{
    stack_reader_init(&unwinder->stack, low, high);
}

void unwind_begin(struct unwinder *unwinder, const struct registers *registers)
{
    unsigned generation = modules_generation;
    if (unwinder->generation != generation) {
        memset(unwinder->cache, 0, sizeof unwinder->cache);
        unwinder->generation = generation;
    }
    memcpy(unwinder->frame.registers, registers->general, sizeof registers->general);
    unwinder->frame.registers[REGISTER_COUNT] = registers->pc;
    stack_reader_begin(&unwinder->stack, registers->general[REGISTER_SP]);
    move_to(unwinder, registers->pc);
}

void unwind_assume(struct unwinder *unwinder, const struct stack_frame *frame)
{
    unwinder->frame = *frame;
    move_to(unwinder, frame->address);
}
