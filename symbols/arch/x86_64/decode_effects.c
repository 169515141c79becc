/* The general registers have Zydis's order. The vector registers follow, for the pointer in their low half.
 */
#include "symbols/arch/effects.h"
#include "symbols/arch/x86_64/decode_at.h"

#include <glib.h>
#include <string.h>

#define GENERAL_REGISTERS 16
#define GENERAL(name) (ZYDIS_REGISTER_##name - ZYDIS_REGISTER_RAX)
#define VECTOR_REGISTERS ((UINT64_C(1) << TRACED_REGISTERS) - (1 << GENERAL_REGISTERS))
#define DWARF_XMM0 17
#define DWARF_XMM16 67

const struct register_roles register_roles = {GENERAL(RSP), POINTER_BYTES};

static const struct register_sum zero = {{NO_REGISTER, NO_REGISTER}, {0}, 0};

int effect_register_of_dwarf(uint64_t number)
{
    static const int first[] = {GENERAL(RAX), GENERAL(RDX), GENERAL(RCX), GENERAL(RBX),
                                GENERAL(RSI), GENERAL(RDI), GENERAL(RBP), GENERAL(RSP)};
    if (number < GENERAL_REGISTERS)
        return number < G_N_ELEMENTS(first) ? first[number] : (int)number;
    if (number - DWARF_XMM0 < 16)
        return GENERAL_REGISTERS + (int)(number - DWARF_XMM0);
    return number - DWARF_XMM16 < 16 ? GENERAL_REGISTERS + 16 + (int)(number - DWARF_XMM16) : NO_REGISTER;
}

static int traced_number(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return (int)(whole - ZYDIS_REGISTER_RAX);
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31)
        return GENERAL_REGISTERS + (int)(whole - ZYDIS_REGISTER_ZMM0);
    return NO_REGISTER;
}

/* NO_REGISTER unless the operand is a register that is wide enough for a pointer. */
static int wide_register(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 8 * POINTER_BYTES
               ? traced_number(operand->reg.value)
               : NO_REGISTER;
}

static struct register_sum times(int number, int64_t factor)
{
    return (struct register_sum){{number, NO_REGISTER}, {factor}, 0};
}

static struct register_sum address_sum(const ZydisDecodedOperandMem *memory, uint64_t next)
{
    int index = traced_number(memory->index);
    return (struct register_sum){
        {traced_number(memory->base), index < GENERAL_REGISTERS ? index : ANY_NUMBER},
        {1, memory->scale},
        memory->disp.value + (memory->base == ZYDIS_REGISTER_RIP ? (int64_t)next : 0)};
}

static void note_access(struct register_effect *effect, const ZydisDecodedInstruction *instruction,
                        const ZydisDecodedOperand *operand, uint64_t next)
{
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || operand->mem.segment == ZYDIS_REGISTER_FS ||
        instruction->mnemonic == ZYDIS_MNEMONIC_NOP)
        return;
    const char *name = ZydisMnemonicGetString(instruction->mnemonic);
    effect->address = address_sum(&operand->mem, next);
    effect->access_bytes = MAX(operand->size / 8, 1);
    effect->writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    effect->only_moves = (strstr(name, "mov") && *name != 'c') || strstr(name, "broadcast") ||
                         strstr(name, "gather") || g_str_has_prefix(name, "prefetch");
}

static void note_change(struct register_effect *effect, ZydisMnemonic mnemonic,
                        const ZydisDecodedOperand *operand)
{
    int number = traced_number(operand->reg.value);
    if (number == NO_REGISTER)
        return;
    bool is_number = operand->size < 8 * POINTER_BYTES || mnemonic == ZYDIS_MNEMONIC_MOVSXD ||
                     mnemonic == ZYDIS_MNEMONIC_CDQE || mnemonic == ZYDIS_MNEMONIC_MOVSX ||
                     mnemonic == ZYDIS_MNEMONIC_NOT || mnemonic == ZYDIS_MNEMONIC_SAR ||
                     mnemonic == ZYDIS_MNEMONIC_SHR;
    *(number >= GENERAL_REGISTERS ? &effect->new_data
      : is_number                 ? &effect->new_numbers
                                  : &effect->new_pointers) |= UINT64_C(1) << number;
}

/* target = kept + factor x source */
static void combine(struct register_effect *effect, int target, struct register_sum kept, int factor,
                    const ZydisDecodedOperand *source)
{
    effect->target = target;
    effect->value = kept;
    if (source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        effect->kind = EFFECT_SET;
        effect->value.constant = (int64_t)((uint64_t)factor * source->imm.value.u);
    } else if (wide_register(source) != NO_REGISTER) {
        effect->kind = EFFECT_SET;
        effect->value.registers[1] = wide_register(source);
        effect->value.factors[1] = factor;
    } else if (source->type == ZYDIS_OPERAND_TYPE_MEMORY && effect->access_bytes == POINTER_BYTES) {
        effect->kind = EFFECT_LOAD;
        effect->load_factor = factor;
    }
}

static void set_to(struct register_effect *effect, enum effect_kind kind, int target,
                   struct register_sum value)
{
    effect->kind = kind;
    effect->target = target;
    effect->value = value;
}

static void follow_move(struct register_effect *effect, const ZydisDecodedOperand *to,
                        const ZydisDecodedOperand *from)
{
    if (wide_register(to) != NO_REGISTER)
        combine(effect, wide_register(to), zero, 1, from);
    else if (effect->writes && wide_register(from) != NO_REGISTER)
        set_to(effect, EFFECT_STORE, NO_REGISTER, times(wide_register(from), 1));
    else if (from->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return;
    else if (effect->access_bytes == POINTER_BYTES)
        set_to(effect, EFFECT_STORE, NO_REGISTER,
               (struct register_sum){{NO_REGISTER, NO_REGISTER}, {0}, from->imm.value.s});
    else if (to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->size == 32)
        combine(effect, traced_number(to->reg.value), zero, 1, from);
}

static void follow_arithmetic(struct register_effect *effect, const ZydisDecodedInstruction *instruction,
                              const ZydisDecodedOperand *operands, uint64_t next)
{
    int target = wide_register(&operands[0]), source = wide_register(&operands[1]);
    const ZydisDecodedOperand *last = &operands[instruction->operand_count_visible - 1];
    bool has_constant = last->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    ZydisMnemonic mnemonic = instruction->mnemonic;
    if (mnemonic == ZYDIS_MNEMONIC_LEA) {
        set_to(effect, EFFECT_SET, target, address_sum(&last->mem, next));
    } else if (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB) {
        combine(effect, target, times(target, 1), mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1, last);
    } else if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC) {
        set_to(effect, EFFECT_SET, target, times(target, 1));
        effect->value.constant = mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1;
    } else if (mnemonic == ZYDIS_MNEMONIC_NEG) {
        set_to(effect, EFFECT_SET, target, times(target, -1));
    } else if (mnemonic == ZYDIS_MNEMONIC_SHL && has_constant && last->imm.value.u < 32) {
        set_to(effect, EFFECT_SET, target, times(target, INT64_C(1) << last->imm.value.u));
    } else if (mnemonic == ZYDIS_MNEMONIC_IMUL && has_constant) {
        set_to(effect, EFFECT_SET, target,
               times(source == NO_REGISTER ? ANY_NUMBER : source, last->imm.value.s));
    } else if (mnemonic == ZYDIS_MNEMONIC_IMUL && instruction->operand_count_visible == 2) {
        set_to(effect, EFFECT_PRODUCT, target, (struct register_sum){{target, source}, {1, 1}, 0});
    } else if (instruction->meta.category == ZYDIS_CATEGORY_CMOV && source != NO_REGISTER) {
        set_to(effect, EFFECT_CHOICE, target, times(source, 1));
    }
}

/* A pointer that has been spilled is advanced where it lies. */
static void follow_update(struct register_effect *effect, ZydisMnemonic mnemonic,
                          const ZydisDecodedOperand *by)
{
    if (mnemonic == ZYDIS_MNEMONIC_INC || mnemonic == ZYDIS_MNEMONIC_DEC)
        set_to(
            effect, EFFECT_SET, NO_REGISTER,
            (struct register_sum){{NO_REGISTER, NO_REGISTER}, {0}, mnemonic == ZYDIS_MNEMONIC_INC ? 1 : -1});
    else if (mnemonic == ZYDIS_MNEMONIC_ADD || mnemonic == ZYDIS_MNEMONIC_SUB)
        combine(effect, NO_REGISTER, zero, mnemonic == ZYDIS_MNEMONIC_ADD ? 1 : -1, by);
    if (effect->kind == EFFECT_SET) {
        effect->kind = EFFECT_STORE;
        effect->load_factor = 1;
    }
}

static void follow(struct register_effect *effect, const ZydisDecodedInstruction *instruction,
                   const ZydisDecodedOperand *operands, uint64_t next)
{
    static const uint64_t call_clobbered = 1 << GENERAL(RCX) | 1 << GENERAL(RDX) | 1 << GENERAL(RSI) |
                                           1 << GENERAL(RDI) | 1 << GENERAL(R8) | 1 << GENERAL(R9) |
                                           1 << GENERAL(R10) | 1 << GENERAL(R11);
    const ZydisDecodedOperand *first = &operands[0];
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_CALL:
        *effect = (struct register_effect){EFFECT_CALL, GENERAL(RAX), .new_pointers = call_clobbered,
                                           .new_data = VECTOR_REGISTERS};
        break;
    case ZYDIS_MNEMONIC_RET:
        set_to(effect, EFFECT_RETURN, NO_REGISTER, times(GENERAL(RAX), 1));
        break;
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP:
        effect->new_pointers &= ~(UINT64_C(1) << GENERAL(RSP));
        effect->stack_change_bytes =
            instruction->mnemonic == ZYDIS_MNEMONIC_POP ? POINTER_BYTES : -POINTER_BYTES;
        break;
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_VMOVQ:
        follow_move(effect, first, &operands[1]);
        break;
    /* Two pointers that lie side by side are often stored as one vector. */
    case ZYDIS_MNEMONIC_PUNPCKLQDQ:
    case ZYDIS_MNEMONIC_MOVHPS:
        if (!effect->writes)
            effect->new_data = 0;
        break;
    case ZYDIS_MNEMONIC_VPUNPCKLQDQ:
    case ZYDIS_MNEMONIC_VPINSRQ:
        if (wide_register(&operands[1]) != NO_REGISTER)
            follow_move(effect, first, &operands[1]);
        break;
    case ZYDIS_MNEMONIC_MOVUPS:
    case ZYDIS_MNEMONIC_MOVAPS:
    case ZYDIS_MNEMONIC_VMOVDQU:
    case ZYDIS_MNEMONIC_VMOVDQA:
        if (effect->writes)
            follow_move(effect, first, &operands[1]);
        break;
    case ZYDIS_MNEMONIC_XOR:
        if (first->type == ZYDIS_OPERAND_TYPE_REGISTER && operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
            first->reg.value == operands[1].reg.value)
            set_to(effect, EFFECT_SET, traced_number(first->reg.value), zero);
        break;
    default:
        if (instruction->operand_count_visible && wide_register(first) != NO_REGISTER)
            follow_arithmetic(effect, instruction, operands, next);
        else if (effect->writes && effect->access_bytes == POINTER_BYTES)
            follow_update(effect, instruction->mnemonic, &operands[1]);
    }
}

struct register_effect effect_decode(Elf *elf, uint64_t address)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!decode_at(elf, address, &instruction, operands))
        return (struct register_effect){.new_pointers = UINT64_MAX};
    struct register_effect effect = {.target = NO_REGISTER};
    uint64_t next = address + instruction.length;
    for (int i = 0; i < instruction.operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY && i < instruction.operand_count_visible)
            note_access(&effect, &instruction, &operands[i], next);
        else if (operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER &&
                 operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            note_change(&effect, instruction.mnemonic, &operands[i]);
    follow(&effect, &instruction, operands, next);
    return effect;
}
