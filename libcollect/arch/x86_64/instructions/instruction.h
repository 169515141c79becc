/* What the translator needs to know about one x86-64 instruction. */
#pragma once

#include "libcollect/arch/x86_64/instructions/zydis.h"
#include "libcollect/fingerprint/code/blocks.h"

#include <stddef.h>
#include <stdint.h>

/* In the order of their encoding. */
enum gpr {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    GPR_COUNT,
    NO_GPR = GPR_COUNT
};

enum segment_base {
    BASE_NONE,
    BASE_FS,
    BASE_GS
};

/* With no registers, `displacement` is the whole address: RIP-relative operands are resolved to that. */
struct address {
    int64_t displacement;
    uint8_t base, index, scale;
    uint8_t segment; /* enum segment_base */
    bool is_32_bit;
};

struct operand_access {
    struct address address; /* for a gather, without its index */
    uint16_t traits;
    uint8_t bytes;      /* for a gather, of one lane */
    uint8_t lane_bytes; /* not 0 if `mask` chooses lanes */
    bool is_packed;     /* a compress or expand */
};

enum x86_flow {
    FLOW_PLAIN,
    FLOW_BRANCH,
    FLOW_SHORT_BRANCH, /* jrcxz and loop, which have no long form */
    FLOW_JUMP,
    FLOW_CALL,
    FLOW_INDIRECT_JUMP,
    FLOW_INDIRECT_CALL,
    FLOW_RETURN,
    FLOW_SYSCALL,
    FLOW_REPEAT, /* rep movs, stos or lods */
    FLOW_UNKNOWN
};

#define MAX_ACCESSES 2

struct x86_instruction {
    uintptr_t pc;
    uintptr_t target;      /* of a direct branch, or of a RIP-relative operand */
    struct address source; /* of an indirect branch's target, if `source_gpr` is NO_GPR */
    struct operand_access accesses[MAX_ACCESSES];
    struct register_step step;  /* if that is all it does to the register */
    int8_t stack_step;          /* of a push or pop */
    ZydisRegister mask;         /* an opmask or a vector */
    ZydisRegister gather_index; /* a vector */
    uint16_t gprs;              /* one bit for each that it names or implies */
    uint16_t written_gprs;
    uint16_t traits;
    uint16_t popped_bytes; /* by a return, beyond its address */
    uint8_t flow;          /* enum x86_flow */
    uint8_t length, access_count;
    uint8_t condition, source_gpr;
    uint8_t gather_lanes, gather_index_bytes;
    uint8_t flops, precision, lanes;

    /* For a RIP-relative operand; the first is 0 without one. */
    uint8_t displacement_at, modrm_at;
    bool extends_base;
    uint8_t lea_gpr; /* if it only loads that address into a whole register; else NO_GPR */

    bool reads_flags;
    bool sets_flags; /* every status flag, the carry aside, and without reading any */
    bool sets_carry; /* that too */
};

/* Reads no more than `room` bytes. What cannot be decoded or must not be moved is FLOW_UNKNOWN. */
void instruction_decode(struct x86_instruction *instruction, uintptr_t pc, size_t room);

/* The parts of that. */
struct decoded {
    ZydisDecodedInstruction z;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *name;
};

/* The general register that holds this one, or NO_GPR. */
struct address instruction_address(const struct x86_instruction *instruction, const struct decoded *decoded,
                                   const ZydisDecodedOperand *operand);
void instruction_find_accesses(struct x86_instruction *instruction, const struct decoded *decoded);
void instruction_find_flops(struct x86_instruction *instruction, const struct decoded *decoded);
