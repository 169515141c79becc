#include "symbols/arch/operation.h"
#include "symbols/arch/x86_64/decode_at.h"

#include <string.h>

/* The bits of a set of registers. The x87 stack counts as one. */
enum {
    FIRST_GENERAL = 0,
    FIRST_VECTOR = 16,
    FIRST_MASK = 48,
    FLAGS = 56,
    X87 = 57
};

#define BIT(number) (UINT64_C(1) << (number))
#define GENERAL(name) BIT(FIRST_GENERAL + ZYDIS_REGISTER_##name - ZYDIS_REGISTER_RAX)
#define KEPT_BY_CALLS \
    (GENERAL(RBX) | GENERAL(RSP) | GENERAL(RBP) | GENERAL(R12) | GENERAL(R13) | GENERAL(R14) | GENERAL(R15))

struct decoded_operation {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    const char *name; /* without the v of AVX */
};

static uint64_t register_bit(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8:
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return BIT(FIRST_GENERAL +
                   ZydisRegisterGetId(ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name)));
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return BIT(FIRST_VECTOR + ZydisRegisterGetId(name));
    case ZYDIS_REGCLASS_MASK:
        return name == ZYDIS_REGISTER_K0 ? 0 : BIT(FIRST_MASK + ZydisRegisterGetId(name));
    case ZYDIS_REGCLASS_FLAGS:
        return BIT(FLAGS);
    case ZYDIS_REGCLASS_X87:
        return BIT(X87);
    default:
        return 0;
    }
}

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (g_str_has_prefix(name, *prefixes))
            return true;
    return false;
}
#define STARTS_WITH(name, ...) starts_with_any(name, (const char *const[]){__VA_ARGS__, NULL})

/* 4 or 8 for a name that ends in ps, ss, pd or sd. */
static unsigned float_bytes(const char *name)
{
    const char *suffix = name + MAX(strlen(name), 2) - 2;
    if (*name == 'p' || (*suffix != 'p' && *suffix != 's'))
        return 0;
    return suffix[1] == 's' ? sizeof(float) : suffix[1] == 'd' ? sizeof(double) : 0;
}

static enum operation_kind arithmetic_kind(const char *name)
{
    if (STARTS_WITH(name, "add", "sub", "hadd", "hsub"))
        return OPERATION_ADD;
    if (STARTS_WITH(name, "mul", "rcp", "rsqrt"))
        return OPERATION_MULTIPLY;
    if (STARTS_WITH(name, "fmadd", "fmsub", "fnmadd", "fnmsub"))
        return OPERATION_FMA;
    if (STARTS_WITH(name, "div"))
        return OPERATION_DIVIDE;
    if (STARTS_WITH(name, "sqrt"))
        return OPERATION_ROOT;
    return STARTS_WITH(name, "min", "max") ? OPERATION_EXTREME : OPERATION_KINDS;
}

static enum operation_kind kind_of(const struct decoded_operation *decoded)
{
    const char *name = decoded->name;
    switch (decoded->instruction.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return OPERATION_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
    case ZYDIS_CATEGORY_RET:
        return OPERATION_JUMP;
    case ZYDIS_CATEGORY_CALL:
        return OPERATION_CALL;
    case ZYDIS_CATEGORY_X87_ALU:
        if (STARTS_WITH(name, "fld", "fst", "fxch"))
            return OPERATION_MOVE;
        return arithmetic_kind(name + 1) == OPERATION_KINDS ? OPERATION_INTEGER : arithmetic_kind(name + 1);
    default:
        break;
    }
    if (float_bytes(name) && arithmetic_kind(name) != OPERATION_KINDS)
        return arithmetic_kind(name);
    if (STARTS_WITH(name, "div", "idiv"))
        return OPERATION_INTEGER_DIVIDE;
    if (STARTS_WITH(name, "mul", "imul", "pmul", "pmadd", "popcnt", "lzcnt", "tzcnt", "bsf", "bsr", "crc32"))
        return OPERATION_INTEGER_MULTIPLY;
    if (STARTS_WITH(name, "cvt", "round", "rndscale", "comis", "ucomis", "movmsk", "pmovmsk") ||
        (STARTS_WITH(name, "cmp") && float_bytes(name)))
        return OPERATION_CONVERT;
    if (STARTS_WITH(name, "shuf", "pshuf", "unpck", "punpck", "perm", "insert", "extract", "pinsr", "pextr",
                    "align", "palignr", "pack", "movhl", "movlh", "movhp", "movlp", "movsh", "movsl",
                    "psrldq", "pslldq"))
        return OPERATION_SHUFFLE;
    return STARTS_WITH(name, "mov", "broadcast", "pbroadcast", "push", "gather", "pgather", "scatter",
                       "pscatter", "maskmov", "pmaskmov") ||
                   g_str_equal(name, "pop")
               ? OPERATION_MOVE
               : OPERATION_INTEGER;
}

static void add_memory(const struct decoded_operation *decoded, const ZydisDecodedOperand *operand,
                       struct operations_row *row)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    uint64_t registers = register_bit(memory->base) | register_bit(memory->index);
    if (memory->type == ZYDIS_MEMOP_TYPE_AGEN) {
        row->reads |= registers;
        return;
    }
    row->addresses |= registers;
    row->traits |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ ? OPERATION_LOADS : 0;
    row->traits |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? OPERATION_STORES : 0;
    if (memory->index == ZYDIS_REGISTER_NONE &&
        (memory->base == ZYDIS_REGISTER_RSP || memory->base == ZYDIS_REGISTER_RIP ||
         (memory->base == ZYDIS_REGISTER_RBP && memory->disp.value < 0)))
        row->traits |= OPERATION_LOCAL;
    if (decoded->instruction.attributes & ZYDIS_ATTRIB_HAS_LOCK ||
        decoded->instruction.mnemonic == ZYDIS_MNEMONIC_XCHG)
        row->traits |= OPERATION_ATOMIC;
}

static void add_register(const ZydisDecodedOperand *operand, struct operations_row *row)
{
    uint64_t bit = register_bit(operand->reg.value);
    /* The processor follows pushes and pops without waiting for them. */
    if (bit == GENERAL(RSP) && operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN)
        return;
    if (operand->actions & (ZYDIS_OPERAND_ACTION_MASK_READ | ZYDIS_OPERAND_ACTION_CONDWRITE))
        row->reads |= bit;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
        row->writes |= bit;
}

/* The register that is the operand so many from the last; none if that is memory. */
static uint64_t from_last(const struct decoded_operation *decoded, int back)
{
    for (int i = decoded->instruction.operand_count_visible - 1; i >= 0; i--) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->encoding != ZYDIS_OPERAND_ENCODING_MASK && back-- == 0)
            return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_bit(operand->reg.value) : 0;
    }
    return 0;
}

/* The registers that are one of its inputs and no other: x + x and x + x * y add nothing to x, but scale it.
 */
static uint64_t single_inputs(const struct decoded_operation *decoded)
{
    uint64_t once = 0, twice = 0;
    for (int i = 0; i < decoded->instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        bool is_merged =
            operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE && !STARTS_WITH(decoded->name, "fm", "fnm");
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            operand->encoding == ZYDIS_OPERAND_ENCODING_MASK || is_merged ||
            !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ))
            continue;
        twice |= once & register_bit(operand->reg.value);
        once |= register_bit(operand->reg.value);
    }
    return once & ~twice;
}

static uint64_t address_summands(const ZydisDecodedOperandMem *memory)
{
    uint64_t base = register_bit(memory->base), index = register_bit(memory->index);
    return memory->scale > 1 ? base & ~index : base ^ index;
}

static uint64_t summand_of_fma(const struct decoded_operation *decoded)
{
    const char *name = decoded->name;
    /* The last digit is the number of the operand that is added. */
    return strstr(name, "sub") ? 0
                               : from_last(decoded, strstr(name, "231")   ? 2
                                                    : strstr(name, "132") ? 1
                                                                          : 0);
}

static uint64_t marked_registers(const struct decoded_operation *decoded, const struct operations_row *row)
{
    const char *name = decoded->name;
    switch (row->kind) {
    case OPERATION_INTEGER:
        if (g_str_equal(name, "lea"))
            return address_summands(&decoded->operands[1].mem);
        if (!STARTS_WITH(name, "add", "padd", "sub", "psub", "inc", "dec"))
            return 0;
        __attribute__((fallthrough));
    case OPERATION_ADD:
        return single_inputs(decoded) &
               (STARTS_WITH(name, "sub", "psub") ? from_last(decoded, 1) : UINT64_MAX);
    case OPERATION_FMA:
        return single_inputs(decoded) & summand_of_fma(decoded);
    case OPERATION_DIVIDE:
    case OPERATION_INTEGER_DIVIDE:
        return from_last(decoded, 0);
    default:
        return 0;
    }
}

static bool only_clears(const struct decoded_operation *decoded)
{
    return (STARTS_WITH(decoded->name, "xor", "pxor", "psub", "pcmpeq") ||
            g_str_equal(decoded->name, "sub")) &&
           from_last(decoded, 0) && from_last(decoded, 0) == from_last(decoded, 1);
}

static unsigned vector_bytes_of(const struct decoded_operation *decoded)
{
    const char *name = decoded->name;
    bool is_scalar = (float_bytes(name) && name[strlen(name) - 2] == 's') ||
                     STARTS_WITH(name, "cvts", "cvtts") || g_str_equal(name, "movq") ||
                     g_str_equal(name, "movd");
    unsigned bytes = 0;
    for (int i = 0; !is_scalar && i < decoded->instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        uint64_t bit = operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_bit(operand->reg.value) : 0;
        if (bit >= BIT(FIRST_VECTOR) && bit < BIT(FIRST_MASK))
            bytes = MAX(bytes, ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value) / 8U);
    }
    return bytes;
}

bool operation_decode(struct binary *binary, uint64_t address, struct operations_row *row)
{
    struct decoded_operation decoded;
    if (!decode_at(binary->file.elf, address, &decoded.instruction, decoded.operands) ||
        decoded.instruction.mnemonic == ZYDIS_MNEMONIC_NOP)
        return false;
    decoded.name = ZydisMnemonicGetString(decoded.instruction.mnemonic);
    decoded.name += *decoded.name == 'v';
    row->kind = kind_of(&decoded);
    for (int i = 0; i < decoded.instruction.operand_count; i++)
        if (decoded.operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
            add_memory(&decoded, &decoded.operands[i], row);
        else if (decoded.operands[i].type == ZYDIS_OPERAND_TYPE_REGISTER)
            add_register(&decoded.operands[i], row);
    /* These fill one half of a register, and keep the other. */
    if (STARTS_WITH(ZydisMnemonicGetString(decoded.instruction.mnemonic), "movhp", "movlp", "movlh"))
        row->reads |= row->writes;
    row->vector_bytes = vector_bytes_of(&decoded);
    row->element_bytes =
        row->kind >= OPERATION_ADD && row->kind <= OPERATION_EXTREME ? float_bytes(decoded.name) : 0;
    row->marked = marked_registers(&decoded, row);
    if (STARTS_WITH(decoded.name, "sub", "psub") && row->traits & OPERATION_LOADS &&
        !(row->traits & OPERATION_STORES))
        row->traits |= OPERATION_SUBTRACTS;
    if (row->kind == OPERATION_CALL)
        row->writes = ~KEPT_BY_CALLS;
    if (only_clears(&decoded)) {
        row->kind = OPERATION_MOVE;
        row->reads = row->marked = row->vector_bytes = row->element_bytes = 0;
    }
    return true;
}
