#include "libcollect/arch/x86_64/instructions/emit.h"

#include <string.h>

/* Opcodes. Those above 255 follow the escape byte. */
enum {
    OP_MOVSXD = 0x63,
    OP_TEST = 0x85,
    OP_STORE = 0x89,
    OP_LOAD = 0x8b,
    OP_LEA = 0x8d,
    OP_CONSTANT = 0xb8,
    OP_RET = 0xc3,
    OP_STORE8_CONSTANT = 0xc6,
    OP_STORE_CONSTANT = 0xc7,
    OP_JRCXZ = 0xe3,
    OP_JMP = 0xe9,
    OP_TEST8 = 0xf6,
    OP_GROUP3 = 0xf7,
    OP_GROUP5 = 0xff,
    OP_SYSCALL = 0x105,
    OP_JCC = 0x180,
    OP_MOVZX8 = 0x1b6,
    OP_MOVZX16 = 0x1b7,
    OP_MOVSX8 = 0x1be,
    ESCAPE = 0x0f,
    PREFIX_FS = 0x64,
    PREFIX_GS = 0x65,
    PREFIX_OPERAND16 = 0x66,
    PREFIX_ADDRESS32 = 0x67,
    REX = 0x40
};

/* What the register field selects in those groups. */
enum {
    GROUP3_NOT = 2,
    GROUP5_INC = 0,
    GROUP5_CALL = 2,
    GROUP5_JMP = 4,
    GROUP5_PUSH = 6
};

enum {
    MOD_NO_DISPLACEMENT,
    MOD_DISPLACEMENT8,
    MOD_DISPLACEMENT32,
    MOD_REGISTER
};
enum {
    RM_SIB = 4,
    RM_RIP = 5,
    SIB_NO_INDEX = 4,
    SIB_NO_BASE = 5,
    BYTE_CH = 5
};

/* More than any translator's code spans. */
#define REACH_MARGIN (64 << 20)

bool emit_reaches(const uint8_t *code_start, uintptr_t address)
{
    int64_t distance = (int64_t)(address - (uintptr_t)code_start);
    return distance > INT32_MIN + REACH_MARGIN && distance < INT32_MAX - REACH_MARGIN;
}

void emit_bytes(struct code *code, const void *bytes, size_t count)
{
    memcpy(code->at, bytes, count);
    code->at += count;
}

static void put8(struct code *code, unsigned value)
{
    *code->at++ = (uint8_t)value;
}

static void put32(struct code *code, uint32_t value)
{
    emit_bytes(code, &value, sizeof value);
}

static void put_opcode(struct code *code, unsigned opcode)
{
    if (opcode > UINT8_MAX)
        put8(code, ESCAPE);
    put8(code, opcode);
}

static void put_rex(struct code *code, bool wide, unsigned reg, unsigned index, unsigned base)
{
    unsigned bits = wide << 3 | (reg & 8) >> 1 | (index & 8) >> 2 | (base & 8) >> 3;
    if (bits)
        put8(code, REX | bits);
}

/* ModRM and SIB bytes have the same three fields. */
static void put_fields(struct code *code, unsigned high, unsigned middle, unsigned low)
{
    put8(code, high << 6 | (middle & 7) << 3 | (low & 7));
}

static void with_register(struct code *code, bool wide, unsigned opcode, unsigned reg, unsigned other)
{
    put_rex(code, wide, reg, 0, other);
    put_opcode(code, opcode);
    put_fields(code, MOD_REGISTER, reg, other);
}

static void put_address(struct code *code, unsigned reg, struct address address, size_t immediate_bytes)
{
    int64_t displacement = address.displacement;
    if (address.base == NO_GPR && address.index == NO_GPR && !address.segment) {
        put_fields(code, MOD_NO_DISPLACEMENT, reg, RM_RIP);
        put32(code, displacement - (int64_t)(code->at + sizeof(uint32_t) + immediate_bytes));
        return;
    }
    unsigned mod = displacement == (int8_t)displacement ? MOD_DISPLACEMENT8 : MOD_DISPLACEMENT32;
    if (address.base == NO_GPR || (displacement == 0 && (address.base & 7) != RBP))
        mod = MOD_NO_DISPLACEMENT;
    if (address.base == NO_GPR || address.index != NO_GPR || (address.base & 7) == RSP) {
        put_fields(code, mod, reg, RM_SIB);
        put_fields(code, __builtin_ctz(address.scale), address.index == NO_GPR ? SIB_NO_INDEX : address.index,
                   address.base == NO_GPR ? SIB_NO_BASE : address.base);
    } else {
        put_fields(code, mod, reg, address.base);
    }
    if (mod == MOD_DISPLACEMENT8)
        put8(code, displacement);
    else if (mod == MOD_DISPLACEMENT32 || address.base == NO_GPR)
        put32(code, displacement);
}

static void with_memory(struct code *code, bool wide, unsigned opcode, unsigned reg, struct address address,
                        size_t immediate_bytes)
{
    if (address.segment)
        put8(code, address.segment == BASE_FS ? PREFIX_FS : PREFIX_GS);
    if (address.is_32_bit)
        put8(code, PREFIX_ADDRESS32);
    put_rex(code, wide, reg, address.index, address.base);
    put_opcode(code, opcode);
    put_address(code, reg, address, immediate_bytes);
}

void emit_nops(struct code *code, size_t bytes)
{
    static const uint8_t nops[][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40, 0x00},
        {0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x66, 0x0f, 0x1f, 0x44, 0x00, 0x00},
        {0x0f, 0x1f, 0x80, 0x00, 0x00, 0x00, 0x00},
        {0x0f, 0x1f, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
    };
    for (size_t length; bytes; bytes -= length) {
        length = bytes < sizeof nops[0] ? bytes : sizeof nops[0];
        emit_bytes(code, nops[length - 1], length);
    }
}

void emit_load(struct code *code, enum gpr to, struct address from)
{
    with_memory(code, true, OP_LOAD, to, from, 0);
}

void emit_load32(struct code *code, enum gpr to, struct address from)
{
    with_memory(code, false, OP_LOAD, to, from, 0);
}

void emit_load32_signed(struct code *code, enum gpr to, struct address from)
{
    with_memory(code, true, OP_MOVSXD, to, from, 0);
}

void emit_load8(struct code *code, enum gpr to, struct address from)
{
    with_memory(code, false, OP_MOVZX8, to, from, 0);
}

void emit_store(struct code *code, struct address to, enum gpr from)
{
    with_memory(code, true, OP_STORE, from, to, 0);
}

void emit_store32(struct code *code, struct address to, enum gpr from)
{
    with_memory(code, false, OP_STORE, from, to, 0);
}

void emit_store_constant(struct code *code, struct address to, uint32_t value)
{
    with_memory(code, true, OP_STORE_CONSTANT, 0, to, sizeof value);
    put32(code, value);
}

void emit_store32_constant(struct code *code, struct address to, uint32_t value)
{
    with_memory(code, false, OP_STORE_CONSTANT, 0, to, sizeof value);
    put32(code, value);
}

void emit_store8_constant(struct code *code, struct address to, uint8_t value)
{
    with_memory(code, false, OP_STORE8_CONSTANT, 0, to, sizeof value);
    put8(code, value);
}

void emit_lea(struct code *code, enum gpr to, struct address from)
{
    with_memory(code, true, OP_LEA, to, from, 0);
}

void emit_constant(struct code *code, enum gpr to, uint64_t value)
{
    bool wide = value > UINT32_MAX;
    put_rex(code, wide, 0, 0, to);
    put8(code, OP_CONSTANT + (to & 7));
    emit_bytes(code, &value, wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

void emit_move(struct code *code, enum gpr to, enum gpr from)
{
    with_register(code, true, OP_LOAD, to, from);
}

void emit_not(struct code *code, enum gpr gpr)
{
    with_register(code, true, OP_GROUP3, GROUP3_NOT, gpr);
}

void emit_extend32(struct code *code, enum gpr gpr)
{
    with_register(code, true, OP_MOVSXD, gpr, gpr);
}

void emit_low16(struct code *code, enum gpr to, enum gpr from)
{
    with_register(code, false, OP_MOVZX16, to, from);
}

void emit_rcx_from_sign16(struct code *code, enum gpr from)
{
    emit_low16(code, RCX, from);
    with_register(code, false, OP_MOVSX8, RCX, BYTE_CH);
    with_register(code, false, OP_MOVZX8, RCX, BYTE_CH);
}

void emit_push(struct code *code, struct address from)
{
    with_memory(code, false, OP_GROUP5, GROUP5_PUSH, from, 0);
}

void emit_increment(struct code *code, struct address counter)
{
    with_memory(code, true, OP_GROUP5, GROUP5_INC, counter, 0);
}

void emit_increment16(struct code *code, enum gpr gpr)
{
    put8(code, PREFIX_OPERAND16);
    with_register(code, false, OP_GROUP5, GROUP5_INC, gpr);
}

void emit_test16(struct code *code, enum gpr gpr)
{
    put8(code, PREFIX_OPERAND16);
    with_register(code, false, OP_TEST, gpr, gpr);
}

void emit_test8(struct code *code, struct address byte, uint8_t bits)
{
    with_memory(code, false, OP_TEST8, 0, byte, sizeof bits);
    put8(code, bits);
}

void emit_aim(uint8_t *distance, const void *target)
{
    int32_t bytes = (int32_t)((const uint8_t *)target - (distance + sizeof bytes));
    memcpy(distance, &bytes, sizeof bytes);
}

static uint8_t *with_distance(struct code *code, unsigned opcode, const void *target)
{
    put_opcode(code, opcode);
    uint8_t *distance = code->at;
    code->at += sizeof(int32_t);
    emit_aim(distance, target ? target : code->at);
    return distance;
}

uint8_t *emit_jump(struct code *code, const void *target)
{
    return with_distance(code, OP_JMP, target);
}

uint8_t *emit_branch(struct code *code, unsigned condition, const void *target)
{
    return with_distance(code, OP_JCC + condition, target);
}

uint8_t *emit_skip_if_rcx_zero(struct code *code)
{
    put8(code, OP_JRCXZ);
    return code->at++;
}

void emit_land(struct code *code, uint8_t *distance)
{
    *distance = (uint8_t)(code->at - (distance + 1));
}

void emit_jump_to_gpr(struct code *code, enum gpr target)
{
    with_register(code, false, OP_GROUP5, GROUP5_JMP, target);
}

void emit_jump_through(struct code *code, struct address pointer)
{
    with_memory(code, false, OP_GROUP5, GROUP5_JMP, pointer, 0);
}

void emit_call_gpr(struct code *code, enum gpr target)
{
    with_register(code, false, OP_GROUP5, GROUP5_CALL, target);
}

void emit_return(struct code *code)
{
    put8(code, OP_RET);
}

void emit_syscall(struct code *code)
{
    put_opcode(code, OP_SYSCALL);
}

ZydisEncoderOperand operand_register(ZydisRegister name)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

ZydisEncoderOperand operand_constant(uint64_t value)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.u = value};
}

ZydisEncoderOperand operand_at(enum gpr base, unsigned bytes)
{
    return (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_MEMORY,
                                 .mem = {.base = ZYDIS_REGISTER_RAX + base, .size = bytes}};
}

void emit_encoded(struct code *code, ZydisMnemonic mnemonic, ZydisEncoderOperand a, ZydisEncoderOperand b,
                  ZydisEncoderOperand c)
{
    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64, .mnemonic = mnemonic, .operands = {a, b, c}};
    while (request.operands[request.operand_count].type != ZYDIS_OPERAND_TYPE_UNUSED)
        request.operand_count++;
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_SUCCESS(zydis.encode(&request, code->at, &length)))
        code->at += length;
    else
        code->failed = true;
}
