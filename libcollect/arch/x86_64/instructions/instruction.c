#include "libcollect/arch/x86_64/instructions/instruction.h"

#include "profile/tables/schema.h"

#define STATUS_FLAGS                                                                                \
    (ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | \
     ZYDIS_CPUFLAG_OF)

static enum gpr gpr_of(ZydisRegister name)
{
    if (name >= ZYDIS_REGISTER_RAX && name <= ZYDIS_REGISTER_R15)
        return name - ZYDIS_REGISTER_RAX;
    if (name >= ZYDIS_REGISTER_EAX && name <= ZYDIS_REGISTER_R15D)
        return name - ZYDIS_REGISTER_EAX;
    if (name >= ZYDIS_REGISTER_AX && name <= ZYDIS_REGISTER_R15W)
        return name - ZYDIS_REGISTER_AX;
    if (name >= ZYDIS_REGISTER_AL && name <= ZYDIS_REGISTER_BL)
        return name - ZYDIS_REGISTER_AL;
    /* AH to BH, and then SPL to R15B. */
    if (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_R15B)
        return name - ZYDIS_REGISTER_AH;
    return NO_GPR;
}

struct address instruction_address(const struct x86_instruction *instruction, const struct decoded *decoded,
                                   const ZydisDecodedOperand *operand)
{
    struct address address = {
        .displacement = operand->mem.disp.value,
        .base = gpr_of(operand->mem.base),
        .index = gpr_of(operand->mem.index),
        .scale = operand->mem.scale ? operand->mem.scale : 1,
        .segment = operand->mem.segment == ZYDIS_REGISTER_FS   ? BASE_FS
                   : operand->mem.segment == ZYDIS_REGISTER_GS ? BASE_GS
                                                               : BASE_NONE,
        .is_32_bit = decoded->z.address_width == 32 && operand->mem.base != ZYDIS_REGISTER_RSP,
    };
    if (operand->mem.base == ZYDIS_REGISTER_RIP)
        address.displacement += (int64_t)(instruction->pc + instruction->length);
    return address;
}

static bool extends_base(const ZydisDecodedInstruction *z)
{
    switch (z->encoding) {
    case ZYDIS_INSTRUCTION_ENCODING_VEX:
        return z->raw.vex.size == 3 && !z->raw.vex.B;
    case ZYDIS_INSTRUCTION_ENCODING_EVEX:
        return !z->raw.evex.B;
    case ZYDIS_INSTRUCTION_ENCODING_XOP:
        return !z->raw.xop.B;
    default:
        return (z->attributes & ZYDIS_ATTRIB_HAS_REX) && z->raw.rex.B;
    }
}

static void note_rip_operand(struct x86_instruction *instruction, const struct decoded *decoded,
                             const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *z = &decoded->z;
    instruction->target = instruction->pc + z->length + operand->mem.disp.value;
    instruction->displacement_at = z->raw.disp.offset;
    instruction->modrm_at = z->raw.modrm.offset;
    instruction->extends_base = extends_base(z);
    if (z->mnemonic == ZYDIS_MNEMONIC_LEA && z->operand_width == 64)
        instruction->lea_gpr = gpr_of(decoded->operands[0].reg.value);
}

static uint16_t bit_of(ZydisRegister name)
{
    return (1U << gpr_of(name)) & UINT16_MAX;
}

/* False if it uses the instruction pointer in a way that only a branch may. */
static bool scan_operands(struct x86_instruction *instruction, const struct decoded *decoded)
{
    bool is_movable = true;
    for (const ZydisDecodedOperand *operand = decoded->operands;
         operand < decoded->operands + decoded->z.operand_count; operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            instruction->gprs |= bit_of(operand->reg.value);
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                instruction->written_gprs |= bit_of(operand->reg.value);
            is_movable &= operand->reg.value < ZYDIS_REGISTER_IP || operand->reg.value > ZYDIS_REGISTER_RIP;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            instruction->gprs |= bit_of(operand->mem.base);
            instruction->gprs |= bit_of(operand->mem.index);
            /* The decoder does not say that cmps and scas move their pointers. */
            if (decoded->z.meta.category == ZYDIS_CATEGORY_STRINGOP)
                instruction->written_gprs |= bit_of(operand->mem.base);
            is_movable &= operand->mem.base != ZYDIS_REGISTER_EIP;
            if (operand->mem.base == ZYDIS_REGISTER_RIP)
                note_rip_operand(instruction, decoded, operand);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            instruction->target = instruction->pc + instruction->length + operand->imm.value.s;
            is_movable = false;
        }
    }
    return is_movable;
}

static enum x86_flow flow_of_transfer(struct x86_instruction *instruction, const struct decoded *decoded,
                                      bool is_call)
{
    const ZydisDecodedOperand *operand = &decoded->operands[0];
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return is_call ? FLOW_CALL : FLOW_JUMP;
    if (operand->size != 64 || decoded->z.address_width != 64)
        return FLOW_UNKNOWN;
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        instruction->source_gpr = gpr_of(operand->reg.value);
    else
        instruction->source = instruction_address(instruction, decoded, operand);
    return is_call ? FLOW_INDIRECT_CALL : FLOW_INDIRECT_JUMP;
}

static enum x86_flow flow_of_branch(struct x86_instruction *instruction, const struct decoded *decoded)
{
    const ZydisDecodedInstruction *z = &decoded->z;
    /* Processors disagree on 16-bit branches. The padding in calls of __tls_get_addr has REX.W, which
     * overrides it. */
    bool is_narrow = (z->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE) && !z->raw.rex.W;
    if (z->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || is_narrow)
        return FLOW_UNKNOWN;
    switch (z->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_CALL:
        return flow_of_transfer(instruction, decoded, z->mnemonic == ZYDIS_MNEMONIC_CALL);
    case ZYDIS_MNEMONIC_RET:
        instruction->popped_bytes = z->operand_count_visible ? decoded->operands[0].imm.value.u : 0;
        return FLOW_RETURN;
    case ZYDIS_MNEMONIC_JRCXZ:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
        return FLOW_SHORT_BRANCH;
    default:
        instruction->condition = z->opcode & 15;
        bool is_jcc = z->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                      z->opcode >> 4 == (z->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT ? 7 : 8);
        return z->meta.category == ZYDIS_CATEGORY_COND_BR && is_jcc ? FLOW_BRANCH : FLOW_UNKNOWN;
    }
}

static enum x86_flow flow_of(struct x86_instruction *instruction, const struct decoded *decoded,
                             bool is_movable)
{
    const ZydisDecodedInstruction *z = &decoded->z;
    if (z->meta.branch_type != ZYDIS_BRANCH_TYPE_NONE)
        return flow_of_branch(instruction, decoded);
    if (z->mnemonic == ZYDIS_MNEMONIC_SYSCALL)
        return FLOW_SYSCALL;
    /* Traps and invalid instructions run natively, where the kernel reports their true address. So do
     * calls of a hypervisor, which may read any register. */
    if (!is_movable || z->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
        z->meta.category == ZYDIS_CATEGORY_IO || z->meta.category == ZYDIS_CATEGORY_VTX ||
        z->mnemonic == ZYDIS_MNEMONIC_UD2 || (z->attributes & ZYDIS_ATTRIB_IS_PRIVILEGED))
        return FLOW_UNKNOWN;
    bool repeats = z->meta.category == ZYDIS_CATEGORY_STRINGOP && (z->attributes & ZYDIS_ATTRIB_HAS_REP);
    return repeats && z->address_width == 64 ? FLOW_REPEAT : FLOW_PLAIN;
}

/* Shifts and the like may leave the flags alone, depending on their operands, so this goes by a list. */
static void find_flag_use(struct x86_instruction *instruction, const ZydisDecodedInstruction *z)
{
    instruction->reads_flags = z->cpu_flags && (z->cpu_flags->tested & STATUS_FLAGS);
    switch (z->mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISD:
    case ZYDIS_MNEMONIC_PTEST:
    case ZYDIS_MNEMONIC_VPTEST:
        instruction->sets_flags = instruction->sets_carry = true;
        break;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        instruction->sets_flags = true;
        break;
    default:
        break;
    }
}

static int64_t step_amount(const struct decoded *decoded)
{
    const ZydisDecodedOperand *to = &decoded->operands[0], *from = &decoded->operands[1];
    int64_t immediate = from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? from->imm.value.s : 0;
    switch (decoded->z.mnemonic) {
    case ZYDIS_MNEMONIC_INC:
        return 1;
    case ZYDIS_MNEMONIC_DEC:
        return -1;
    case ZYDIS_MNEMONIC_ADD:
        return immediate;
    case ZYDIS_MNEMONIC_SUB:
        return -immediate;
    case ZYDIS_MNEMONIC_LEA:
        return from->mem.base == to->reg.value && !from->mem.index ? from->mem.disp.value : 0;
    default:
        return 0;
    }
}

static void find_step(struct x86_instruction *instruction, const struct decoded *decoded)
{
    const ZydisDecodedOperand *to = &decoded->operands[0];
    if (decoded->z.operand_count && to->type == ZYDIS_OPERAND_TYPE_REGISTER && to->size >= 32)
        instruction->step =
            (struct register_step){(int32_t)step_amount(decoded), gpr_of(to->reg.value), to->size == 32};
    int bytes = decoded->z.operand_width / 8;
    if (decoded->z.mnemonic == ZYDIS_MNEMONIC_PUSH)
        instruction->stack_step = (int8_t)-bytes;
    else if (decoded->z.mnemonic == ZYDIS_MNEMONIC_POP && to->type == ZYDIS_OPERAND_TYPE_REGISTER &&
             gpr_of(to->reg.value) != RSP)
        instruction->stack_step = (int8_t)bytes;
}

void instruction_decode(struct x86_instruction *instruction, uintptr_t pc, size_t room)
{
    struct decoded decoded;
    *instruction =
        (struct x86_instruction){.pc = pc, .flow = FLOW_UNKNOWN, .source_gpr = NO_GPR, .lea_gpr = NO_GPR};
    if (!room ||
        !ZYAN_SUCCESS(zydis.decode(&zydis.decoder, (const void *)pc, room, &decoded.z, decoded.operands)))
        return;
    decoded.name = zydis.name_of(decoded.z.mnemonic);
    instruction->length = decoded.z.length;
    instruction->flow = flow_of(instruction, &decoded, scan_operands(instruction, &decoded));
    if (instruction->flow == FLOW_CALL || instruction->flow == FLOW_INDIRECT_CALL)
        instruction->traits |= TRAIT_CALL;
    find_flag_use(instruction, &decoded.z);
    find_step(instruction, &decoded);
    instruction_find_accesses(instruction, &decoded);
    instruction_find_flops(instruction, &decoded);
}
