#include "libcollect/unwind/expression.h"

#include <dwarf.h>

#define MAX_VALUES 16
/* Branches can loop. */
#define MAX_OPERATIONS 256

struct evaluation {
    struct cursor code; /* its `failed` stands for any error */
    const uint8_t *start;
    uint64_t values[MAX_VALUES];
    unsigned count;
};

static void push(struct evaluation *state, uint64_t value)
{
    if (state->count < MAX_VALUES)
        state->values[state->count++] = value;
    else
        state->code.failed = true;
}

static uint64_t peek(struct evaluation *state, uint64_t depth)
{
    if (depth < state->count)
        return state->values[state->count - 1 - depth];
    state->code.failed = true;
    return 0;
}

static uint64_t pop(struct evaluation *state)
{
    uint64_t value = peek(state, 0);
    state->count -= state->count > 0;
    return value;
}

static void jump_if(struct evaluation *state, bool taken)
{
    int64_t distance = cursor_signed(&state->code, 2);
    if (!taken)
        return;
    if (distance < state->start - state->code.at || distance > state->code.end - state->code.at)
        state->code.failed = true;
    else
        state->code.at += distance;
}

static uint64_t combine(struct evaluation *state, uint8_t opcode, uint64_t left, uint64_t right)
{
    switch (opcode) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_or:
        return left | right;
    case DW_OP_xor:
        return left ^ right;
    case DW_OP_shl:
        return left << right % 64;
    case DW_OP_shr:
        return left >> right % 64;
    case DW_OP_shra:
        return (int64_t)left >> right % 64;
    case DW_OP_eq:
        return left == right;
    case DW_OP_ne:
        return left != right;
    case DW_OP_lt:
        return (int64_t)left < (int64_t)right;
    case DW_OP_le:
        return (int64_t)left <= (int64_t)right;
    case DW_OP_gt:
        return (int64_t)left > (int64_t)right;
    case DW_OP_ge:
        return (int64_t)left >= (int64_t)right;
    default:
        state->code.failed = true;
        return 0;
    }
}

/* False if the operation is not one that only pushes an operand. */
static bool push_operand(struct evaluation *state, uint8_t opcode, const uintptr_t *registers)
{
    struct cursor *code = &state->code;
    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31) {
        push(state, opcode - DW_OP_lit0);
    } else if (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31 && opcode - DW_OP_breg0 < CFI_COLUMNS) {
        push(state, registers[opcode - DW_OP_breg0] + cursor_sleb(code));
    } else if (opcode >= DW_OP_const1u && opcode <= DW_OP_const8s) {
        unsigned form = opcode - DW_OP_const1u, bytes = 1U << form / 2;
        push(state, form % 2 ? (uint64_t)cursor_signed(code, bytes) : cursor_unsigned(code, bytes));
    } else if (opcode == DW_OP_constu) {
        push(state, cursor_uleb(code));
    } else if (opcode == DW_OP_consts) {
        push(state, cursor_sleb(code));
    } else if (opcode == DW_OP_dup || opcode == DW_OP_over) {
        push(state, peek(state, opcode == DW_OP_over));
    } else if (opcode == DW_OP_pick) {
        push(state, peek(state, cursor_unsigned(code, 1)));
    } else {
        return false;
    }
    return true;
}

/* An operation that consumes `top`. */
static void apply(struct evaluation *state, uint8_t opcode, uintptr_t top, struct stack_reader *memory)
{
    if (opcode == DW_OP_deref) {
        state->code.failed |= !stack_read(memory, top, &top);
        push(state, top);
    } else if (opcode == DW_OP_plus_uconst) {
        push(state, top + cursor_uleb(&state->code));
    } else if (opcode == DW_OP_neg || opcode == DW_OP_not) {
        push(state, opcode == DW_OP_neg ? -top : ~top);
    } else if (opcode == DW_OP_bra) {
        jump_if(state, top != 0);
    } else if (opcode == DW_OP_swap) {
        uint64_t below = pop(state);
        push(state, top);
        push(state, below);
    } else if (opcode != DW_OP_drop) {
        push(state, combine(state, opcode, pop(state), top));
    }
}

bool expression_evaluate(const struct location *location, const uintptr_t registers[CFI_COLUMNS],
                         struct stack_reader *memory, uintptr_t cfa, uintptr_t *result)
{
    struct evaluation state = {.code = {location->expression, location->expression + location->number, false},
                               .start = location->expression};
    push(&state, cfa);
    for (unsigned operations = 0; cursor_has_more(&state.code); operations++) {
        uint8_t opcode = cursor_unsigned(&state.code, 1);
        if (operations == MAX_OPERATIONS)
            return false;
        if (opcode == DW_OP_skip)
            jump_if(&state, true);
        else if (opcode != DW_OP_nop && !push_operand(&state, opcode, registers))
            apply(&state, opcode, pop(&state), memory);
    }
    *result = pop(&state);
    return !state.code.failed;
}
