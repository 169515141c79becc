#include "libcollect/unwind/cfi.h"

#include <dwarf.h>

/* Three instructions keep their operand in the opcode's low bits. */
#define OPERAND_MASK 0x3f

static struct location *column(struct cfi_machine *machine, uint64_t number)
{
    return number < CFI_COLUMNS ? &machine->row.columns[number] : &machine->ignored;
}

static struct location located(enum location_kind kind, uint64_t number)
{
    return (struct location){.kind = kind, .number = (int32_t)number};
}

static struct location read_expression(enum location_kind kind, struct cursor *code)
{
    struct cursor block = cursor_block(code);
    return (struct location){kind, (int32_t)(block.end - block.at), block.at};
}

/* The rest of an instruction that says where the register `number` is. */
static struct location read_location(const struct cfi_machine *machine, uint8_t opcode, uint64_t number,
                                     struct cursor *code, uint64_t factor)
{
    switch (opcode) {
    case DW_CFA_offset_extended:
        return located(LOCATION_AT_OFFSET, cursor_uleb(code) * factor);
    case DW_CFA_offset_extended_sf:
        return located(LOCATION_AT_OFFSET, cursor_sleb(code) * factor);
    case DW_CFA_GNU_negative_offset_extended:
        return located(LOCATION_AT_OFFSET, -cursor_uleb(code) * factor);
    case DW_CFA_val_offset:
        return located(LOCATION_IS_OFFSET, cursor_uleb(code) * factor);
    case DW_CFA_val_offset_sf:
        return located(LOCATION_IS_OFFSET, cursor_sleb(code) * factor);
    case DW_CFA_register:
        return located(LOCATION_IN_REGISTER, cursor_uleb(code));
    case DW_CFA_expression:
        return read_expression(LOCATION_AT_EXPRESSION, code);
    case DW_CFA_val_expression:
        return read_expression(LOCATION_IS_EXPRESSION, code);
    case DW_CFA_undefined:
        return located(LOCATION_UNDEFINED, 0);
    case DW_CFA_restore_extended:
        return number < CFI_COLUMNS ? machine->initial.columns[number] : machine->ignored;
    case DW_CFA_same_value:
        return located(LOCATION_UNCHANGED, 0);
    default:
        code->failed = true;
        return machine->ignored;
    }
}

/* Each of these returns false if the instruction is not of its group. */

static bool define_cfa(struct cfi_row *row, uint8_t opcode, struct cursor *code, uint64_t factor)
{
    switch (opcode) {
    case DW_CFA_def_cfa:
        row->cfa_register = cursor_uleb(code);
        row->cfa = located(LOCATION_IS_OFFSET, cursor_uleb(code));
        return true;
    case DW_CFA_def_cfa_sf:
        row->cfa_register = cursor_uleb(code);
        row->cfa = located(LOCATION_IS_OFFSET, cursor_sleb(code) * factor);
        return true;
    case DW_CFA_def_cfa_register:
        row->cfa_register = cursor_uleb(code);
        row->cfa = located(LOCATION_IS_OFFSET, row->cfa.expression ? 0 : row->cfa.number);
        return true;
    case DW_CFA_def_cfa_offset:
        row->cfa = located(LOCATION_IS_OFFSET, cursor_uleb(code));
        return true;
    case DW_CFA_def_cfa_offset_sf:
        row->cfa = located(LOCATION_IS_OFFSET, cursor_sleb(code) * factor);
        return true;
    case DW_CFA_def_cfa_expression:
        row->cfa = read_expression(LOCATION_IS_EXPRESSION, code);
        return true;
    default:
        return false;
    }
}

static bool advance(struct cfi_machine *machine, uint8_t opcode, struct cursor *code,
                    const struct frame_description *description)
{
    if ((opcode & ~OPERAND_MASK) == DW_CFA_advance_loc)
        machine->pc += (opcode & OPERAND_MASK) * description->code_factor;
    else if (opcode >= DW_CFA_advance_loc1 && opcode <= DW_CFA_advance_loc4)
        machine->pc += cursor_unsigned(code, 1U << (opcode - DW_CFA_advance_loc1)) * description->code_factor;
    else if (opcode == DW_CFA_set_loc)
        machine->pc = eh_frame_pointer(code, description->pointer_encoding);
    else
        return false;
    return true;
}

static bool keep_state(struct cfi_machine *machine, uint8_t opcode, struct cursor *code)
{
    if (opcode == DW_CFA_remember_state && machine->remembered_count < CFI_MAX_REMEMBERED)
        machine->remembered[machine->remembered_count++] = machine->row;
    else if (opcode == DW_CFA_restore_state && machine->remembered_count > 0)
        machine->row = machine->remembered[--machine->remembered_count];
    else if (opcode == DW_CFA_GNU_args_size)
        cursor_uleb(code);
    else /* AArch64 uses the window opcode to say that return addresses are signed. */
        return opcode == DW_CFA_nop || opcode == DW_CFA_GNU_window_save;
    return true;
}

static void locate_register(struct cfi_machine *machine, uint8_t opcode, struct cursor *code, uint64_t factor)
{
    uint64_t number = opcode & OPERAND_MASK;
    if ((opcode & ~OPERAND_MASK) == DW_CFA_offset)
        opcode = DW_CFA_offset_extended;
    else if ((opcode & ~OPERAND_MASK) == DW_CFA_restore)
        opcode = DW_CFA_restore_extended;
    else
        number = cursor_uleb(code);
    *column(machine, number) = read_location(machine, opcode, number, code, factor);
}

static bool run(struct cfi_machine *machine, const struct frame_description *description, struct cursor code,
                uintptr_t pc)
{
    while (cursor_has_more(&code) && machine->pc <= pc) {
        uint8_t opcode = cursor_unsigned(&code, 1);
        if (!advance(machine, opcode, &code, description) &&
            !define_cfa(&machine->row, opcode, &code, description->data_factor) &&
            !keep_state(machine, opcode, &code))
            locate_register(machine, opcode, &code, description->data_factor);
    }
    return !code.failed;
}

bool cfi_run(struct cfi_machine *machine, const struct frame_description *description, uintptr_t pc)
{
    machine->row = machine->initial = (struct cfi_row){0};
    machine->remembered_count = 0;
    machine->pc = description->start;
    if (description->return_column >= CFI_COLUMNS || !run(machine, description, description->common, pc))
        return false;
    machine->initial = machine->row;
    if (!run(machine, description, description->instructions, pc))
        return false;
    return machine->row.cfa.kind == LOCATION_IS_EXPRESSION ||
           (machine->row.cfa.kind == LOCATION_IS_OFFSET && machine->row.cfa_register < REGISTER_COUNT);
}
