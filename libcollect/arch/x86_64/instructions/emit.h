/* Writes single x86-64 instructions. None changes the flags unless it says so. A `slot` is memory within 2
 * GiB of the code. Operands are 64 bits wide unless the name says otherwise. */
#pragma once

#include "libcollect/arch/x86_64/instructions/instruction.h"

struct code {
    uint8_t *at;
    bool failed; /* Zydis could not encode something */
};

enum condition {
    IF_ZERO = 4,
    IF_NEGATIVE = 8
};

static inline struct address based(enum gpr base, int64_t displacement)
{
    return (struct address){.displacement = displacement, .base = base, .index = NO_GPR, .scale = 1};
}

static inline struct address indexed(enum gpr base, enum gpr index, unsigned scale, int64_t displacement)
{
    return (struct address){.displacement = displacement, .base = base, .index = index, .scale = scale};
}

static inline struct address slot(const volatile void *memory)
{
    return based(NO_GPR, (int64_t)memory);
}

/* Whether an instruction anywhere in the code that starts here can reach that address relative to itself. */
bool emit_reaches(const uint8_t *code_start, uintptr_t address);

void emit_bytes(struct code *code, const void *bytes, size_t count);
void emit_nops(struct code *code, size_t bytes);

void emit_load(struct code *code, enum gpr to, struct address from);
void emit_load32(struct code *code, enum gpr to, struct address from);
void emit_load32_signed(struct code *code, enum gpr to, struct address from);
void emit_load8(struct code *code, enum gpr to, struct address from);
void emit_store(struct code *code, struct address to, enum gpr from);
void emit_store32(struct code *code, struct address to, enum gpr from);
void emit_store_constant(struct code *code, struct address to, uint32_t value); /* extends its sign */
void emit_store32_constant(struct code *code, struct address to, uint32_t value);
void emit_store8_constant(struct code *code, struct address to, uint8_t value);
void emit_lea(struct code *code, enum gpr to, struct address from);
void emit_constant(struct code *code, enum gpr to, uint64_t value);
void emit_move(struct code *code, enum gpr to, enum gpr from);
void emit_not(struct code *code, enum gpr gpr);
void emit_extend32(struct code *code, enum gpr gpr); /* by its sign */
void emit_low16(struct code *code, enum gpr to, enum gpr from);
void emit_rcx_from_sign16(struct code *code, enum gpr from); /* 0 unless bit 15 is set */
void emit_push(struct code *code, struct address from);

/* These change the flags; the first two spare the carry. */
void emit_increment(struct code *code, struct address counter);
void emit_increment16(struct code *code, enum gpr gpr);
void emit_test16(struct code *code, enum gpr gpr);
void emit_test8(struct code *code, struct address byte, uint8_t bits);

/* Each returns its 32-bit distance, which emit_aim() can change. */
uint8_t *emit_jump(struct code *code, const void *target);
uint8_t *emit_branch(struct code *code, unsigned condition, const void *target);
void emit_aim(uint8_t *distance, const void *target);

/* A forward branch of under 128 bytes, to where emit_land() is called with its result. */
uint8_t *emit_skip_if_rcx_zero(struct code *code);
void emit_land(struct code *code, uint8_t *distance);

void emit_jump_to_gpr(struct code *code, enum gpr target);
void emit_jump_through(struct code *code, struct address pointer);
void emit_call_gpr(struct code *code, enum gpr target);
void emit_return(struct code *code);
void emit_syscall(struct code *code);

/* The rarer instructions go through Zydis. Unused operands are NO_OPERAND. */
#define NO_OPERAND ((ZydisEncoderOperand){0})
ZydisEncoderOperand operand_register(ZydisRegister name);
ZydisEncoderOperand operand_constant(uint64_t value);
ZydisEncoderOperand operand_at(enum gpr base, unsigned bytes);
void emit_encoded(struct code *code, ZydisMnemonic mnemonic, ZydisEncoderOperand a, ZydisEncoderOperand b,
                  ZydisEncoderOperand c);
