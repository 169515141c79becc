/* Whether a signal has found the program computing on subnormal numbers.
 *
 * The status flags are the program's, and once set they stay so. They only tell when to look at the operands
 * of the instructions on either side of the signal, which is where a slow one gets its samples. */
#include "libcollect/arch/registers.h"
#include "libcollect/arch/x86_64/instructions/instruction.h"
#include "libcollect/base/kernel.h"
#include "libcollect/fingerprint/code/translator.h"
#include "libcollect/unwind/cursor.h"

#include <cpuid.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/uio.h>

#define MXCSR_MET_SUBNORMAL 0x12 /* as an operand, or by underflow */
#define MXCSR_FLUSHES 0x8040     /* both operands and results */

/* Decoding that starts this far back has nearly always fallen into step by its end. */
#define LOOK_BACK_BYTES 32

#define VECTOR_BYTES 64

/* In the XSAVE area of a signal's frame. */
#define XSAVE_LEAF 13
#define XSAVE_MARK_AT 464
#define XSAVE_PARTS_IN_USE_AT 512
enum xsave_part {
    XSAVE_YMM_TOPS = 2,
    XSAVE_ZMM_TOPS = 6,
    XSAVE_HIGH_ZMMS = 7
};

/* Leaves `to` alone if the part is not in use, and so holds zeros. */
static void copy_saved(uint8_t *to, const uint8_t *area, enum xsave_part part, size_t index, size_t bytes)
{
    static _Atomic unsigned offsets[XSAVE_HIGH_ZMMS + 1];
    const struct _fpx_sw_bytes *mark = (const void *)(area + XSAVE_MARK_AT);
    if (mark->magic1 != FP_XSTATE_MAGIC1 || !(area[XSAVE_PARTS_IN_USE_AT] & 1U << part))
        return;
    unsigned size, offset = offsets[part], flags, unused;
    if (!offset && __get_cpuid_count(XSAVE_LEAF, part, &size, &offset, &flags, &unused))
        offsets[part] = offset;
    if (offset && offset + (index + 1) * bytes <= mark->xstate_size)
        memcpy(to, area + offset + index * bytes, bytes);
}

static void read_vector(uint8_t *value, const ucontext_t *context, ZydisRegister name)
{
    const uint8_t *area = (const uint8_t *)context->uc_mcontext.fpregs;
    size_t number = (size_t)(name - ZYDIS_REGISTER_XMM0) % (ZYDIS_REGISTER_YMM0 - ZYDIS_REGISTER_XMM0);
    if (number >= 16) {
        copy_saved(value, area, XSAVE_HIGH_ZMMS, number - 16, 64);
        return;
    }
    memcpy(value, &context->uc_mcontext.fpregs->_xmm[number], 16);
    copy_saved(value + 16, area, XSAVE_YMM_TOPS, number, 16);
    copy_saved(value + 32, area, XSAVE_ZMM_TOPS, number, 32);
}

/* The instruction may not have run, and its address may be anything. So the kernel does the reading, and only
 * of a page that is present: a fault would place the page, or wait for the program's own userfaultfd. A
 * seccomp filter may kill for the question. */
static void read_if_present(struct iovec value, uintptr_t address)
{
    size_t offset = address % SMALLEST_PAGE_BYTES;
    uint8_t state = 0;
    if (KERNEL(prctl, PR_GET_SECCOMP) != 0 || KERNEL(mincore, address - offset, 1, &state) != 0 ||
        !(state & 1))
        return;
    struct iovec there = {(void *)address, MIN(value.iov_len, SMALLEST_PAGE_BYTES - offset)};
    long tid = KERNEL(gettid); /* the first thread may have ended */
    KERNEL(process_vm_readv, tid, &value, 1, &there, 1, 0);
}

static void read_operand(struct iovec value, const ucontext_t *context, struct address address)
{
    static const int places[GPR_COUNT] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                          REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                          REG_R12, REG_R13, REG_R14, REG_R15};
    uintptr_t at = (uintptr_t)address.displacement;
    if (address.base != NO_GPR)
        at += (uintptr_t)context->uc_mcontext.gregs[places[address.base]];
    if (address.index != NO_GPR)
        at += (uintptr_t)context->uc_mcontext.gregs[places[address.index]] * address.scale;
    if (address.segment == BASE_NONE && !address.is_32_bit)
        read_if_present(value, at);
}

static bool holds_subnormal(const uint8_t *value, const struct x86_instruction *instruction)
{
    bool is_single = instruction->precision == PRECISION_SINGLE;
    size_t lane_bytes = is_single ? sizeof(float) : sizeof(double);
    uint64_t sign = UINT64_C(1) << (8 * lane_bytes - 1);
    uint64_t least_normal = UINT64_C(1) << ((is_single ? __FLT_MANT_DIG__ : __DBL_MANT_DIG__) - 1);
    for (size_t lane = 0; lane < instruction->lanes; lane++) {
        uint64_t bits = 0;
        memcpy(&bits, value + lane * lane_bytes, lane_bytes);
        if (bits & ~sign && (bits & ~sign) < least_normal)
            return true;
    }
    return false;
}

/* It has no FLOPs unless it computes in single or double precision. */
static struct x86_instruction arithmetic_of(struct decoded *decoded, uintptr_t pc)
{
    struct x86_instruction instruction = {.pc = pc, .length = decoded->z.length};
    decoded->name = zydis.name_of(decoded->z.mnemonic);
    instruction_find_flops(&instruction, decoded);
    if (instruction.precision != PRECISION_SINGLE && instruction.precision != PRECISION_DOUBLE)
        instruction.flops = 0;
    return instruction;
}

/* The result of one that has yet to run is still what some other instruction left there. */
static bool uses_subnormal(const ucontext_t *context, struct decoded *decoded, uintptr_t pc, bool has_run)
{
    struct x86_instruction instruction = arithmetic_of(decoded, pc);
    if (!instruction.flops)
        return false;
    for (size_t i = 0; i < decoded->z.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        uint8_t value[VECTOR_BYTES] = {0};
        if (!has_run && !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
            continue;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            read_operand((struct iovec){value, MIN(operand->size / 8U, sizeof value)}, context,
                         instruction_address(&instruction, decoded, operand));
        else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= ZYDIS_REGISTER_XMM0 &&
                 operand->reg.value <= ZYDIS_REGISTER_ZMM31)
            read_vector(value, context, operand->reg.value);
        if (holds_subnormal(value, &instruction))
            return true;
    }
    return false;
}

static bool decode(struct decoded *decoded, uintptr_t pc, uintptr_t end)
{
    return ZYAN_SUCCESS(
        zydis.decode(&zydis.decoder, (const void *)pc, end - pc, &decoded->z, decoded->operands));
}

/* By the low four bits of a conditional jump's opcode. */
static bool meets_condition(const ucontext_t *context, unsigned condition)
{
    greg_t flags = context->uc_mcontext.gregs[REG_EFL];
    bool carry = flags & ZYDIS_CPUFLAG_CF, zero = flags & ZYDIS_CPUFLAG_ZF, sign = flags & ZYDIS_CPUFLAG_SF;
    bool overflow = flags & ZYDIS_CPUFLAG_OF, parity = flags & ZYDIS_CPUFLAG_PF, less = sign != overflow;
    const bool holds[] = {overflow, carry, zero, carry || zero, sign, parity, less, less || zero};
    return holds[condition / 2] != condition % 2;
}

/* Where the instruction has jumped, if the flags allow that it has; else 0. */
static uintptr_t jump_target(const ucontext_t *context, const struct decoded *decoded, uintptr_t pc)
{
    ZydisInstructionCategory category = decoded->z.meta.category;
    bool may_have_jumped =
        category == ZYDIS_CATEGORY_UNCOND_BR ||
        (category == ZYDIS_CATEGORY_COND_BR && meets_condition(context, decoded->z.opcode % 16));
    return may_have_jumped && decoded->z.raw.imm[0].is_relative
               ? pc + decoded->z.length + (uintptr_t)decoded->z.raw.imm[0].value.s
               : 0;
}

/* An instruction may have overwritten its subnormal operand. Then it shows in the one that gave that. Those
 * that were jumped over do not count: that is how a program avoids such numbers. */
static bool has_used_subnormal(const ucontext_t *context, uintptr_t start, uintptr_t pc)
{
    struct decoded decoded;
    uintptr_t last = 0, second_last = 0, skipped_until = 0;
    while (start < pc) {
        bool is_valid = decode(&decoded, start, pc);
        uintptr_t target = is_valid ? jump_target(context, &decoded, start) : 0;
        skipped_until = target <= pc ? MAX(skipped_until, target) : skipped_until;
        second_last = last;
        last = is_valid && start >= skipped_until ? start : 0;
        start += is_valid ? decoded.z.length : 1;
    }
    if (!last)
        return false;
    if (uses_subnormal(context, &decoded, last, true))
        return true;
    const ZydisDecodedOperand *result = &decoded.operands[0];
    if (!arithmetic_of(&decoded, last).flops || !(result->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
        return false;
    return second_last && decode(&decoded, second_last, pc) &&
           uses_subnormal(context, &decoded, second_last, true);
}

bool translator_meets_subnormal(const ucontext_t *context)
{
    uint32_t status = context->uc_mcontext.fpregs ? context->uc_mcontext.fpregs->mxcsr : 0;
    if (!(status & MXCSR_MET_SUBNORMAL) || (status & MXCSR_FLUSHES) == MXCSR_FLUSHES)
        return false;
    uintptr_t pc = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
    const struct module *module = modules_find_known(pc);
    if (!module || pc < module->text_low)
        return false;
    uintptr_t start = MAX(pc - LOOK_BACK_BYTES, module->text_low);
    uintptr_t end = (uintptr_t)cursor_over_code(module, start, pc - start + ZYDIS_MAX_INSTRUCTION_LENGTH).end;
    if (end <= pc)
        return false;
    struct decoded decoded;
    return (decode(&decoded, pc, end) && uses_subnormal(context, &decoded, pc, false)) ||
           has_used_subnormal(context, start, pc);
}
