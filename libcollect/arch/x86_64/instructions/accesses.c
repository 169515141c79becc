/* The memory that an instruction touches. */
#include "libcollect/arch/x86_64/instructions/instruction.h"
#include "libcollect/fingerprint/code/trace.h"
#include "profile/tables/schema.h"

#include <string.h>

#define LARGEST_ACCESS_BYTES 64
_Static_assert(LARGEST_ACCESS_BYTES <= TRACE_SPAN_BYTES, "one site holds any access");

static bool is_prefetch(const ZydisDecodedInstruction *z)
{
    return z->meta.category == ZYDIS_CATEGORY_PREFETCH || z->meta.category == ZYDIS_CATEGORY_PREFETCHWT1;
}

static bool only_names_memory(const struct decoded *decoded)
{
    ZydisInstructionCategory category = decoded->z.meta.category;
    return category == ZYDIS_CATEGORY_NOP || category == ZYDIS_CATEGORY_WIDENOP ||
           category == ZYDIS_CATEGORY_MPX ||
           strncmp(decoded->name, "cl", 2) == 0; /* clflush, clwb, cldemote */
}

static uint16_t traits_of(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *z = &decoded->z;
    if (is_prefetch(z))
        return TRAIT_PREFETCH | (z->mnemonic == ZYDIS_MNEMONIC_PREFETCHNTA ? TRAIT_NON_TEMPORAL : 0);
    uint16_t traits = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? TRAIT_WRITE : 0;
    /* A masked store is described as reading what it leaves alone. */
    if (!traits || (z->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
                    (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)))
        traits |= TRAIT_READ;
    if (strstr(decoded->name, "movnt") || strstr(decoded->name, "maskmovdqu"))
        traits |= TRAIT_NON_TEMPORAL;
    if ((z->attributes & ZYDIS_ATTRIB_HAS_LOCK) || z->mnemonic == ZYDIS_MNEMONIC_XCHG)
        traits |= TRAIT_ATOMIC;
    if (operand->mem.base == ZYDIS_REGISTER_RSP)
        traits |= TRAIT_STACK;
    if (z->mnemonic == ZYDIS_MNEMONIC_MOV && !(traits & TRAIT_WRITE) && operand->size == 64)
        traits |= TRAIT_LOADS_ADDRESS;
    return traits;
}

static bool has_opmask(const ZydisDecodedInstruction *z)
{
    return z->avx.mask.reg > ZYDIS_REGISTER_K0 && z->avx.mask.reg <= ZYDIS_REGISTER_K7;
}

static void describe_gather(struct x86_instruction *instruction, struct operand_access *access,
                            const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *z = &decoded->z;
    bool is_evex = z->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    access->bytes = access->lane_bytes = (is_evex ? z->raw.evex.W : z->raw.vex.W) ? 8 : 4;
    access->traits |= TRAIT_GATHER;
    instruction->gather_index = operand->mem.index;
    instruction->gather_index_bytes = z->opcode & 1 ? 8 : 4;
    unsigned widest =
        access->bytes > instruction->gather_index_bytes ? access->bytes : instruction->gather_index_bytes;
    instruction->gather_lanes = z->avx.vector_length / 8 / widest;
    instruction->mask = is_evex ? z->avx.mask.reg : decoded->operands[2].reg.value;
}

/* A mask applies to memory only where its lanes are the operand's, which rules out broadcasts and shuffles.
 */
static void find_mask(struct x86_instruction *instruction, struct operand_access *access,
                      const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    const ZydisDecodedInstruction *z = &decoded->z;
    if (strncmp(decoded->name, "vmaskmovp", strlen("vmaskmovp")) == 0 ||
        strncmp(decoded->name, "vpmaskmov", strlen("vpmaskmov")) == 0) {
        instruction->mask = decoded->operands[1].reg.value;
        access->lane_bytes =
            z->mnemonic == ZYDIS_MNEMONIC_VMASKMOVPD || z->mnemonic == ZYDIS_MNEMONIC_VPMASKMOVQ ? 8 : 4;
    } else if (has_opmask(z) && z->avx.broadcast.mode == ZYDIS_BROADCAST_MODE_INVALID &&
               operand->element_size >= 8 && operand->element_size <= 64) {
        ZydisExceptionClass kind = z->meta.exception_class;
        bool suppresses_faults = (kind >= ZYDIS_EXCEPTION_CLASS_E1 && kind <= ZYDIS_EXCEPTION_CLASS_E11) &&
                                 kind != ZYDIS_EXCEPTION_CLASS_E1NF && kind != ZYDIS_EXCEPTION_CLASS_E2NF &&
                                 kind != ZYDIS_EXCEPTION_CLASS_E3NF && kind != ZYDIS_EXCEPTION_CLASS_E4NF &&
                                 kind != ZYDIS_EXCEPTION_CLASS_E5NF && kind != ZYDIS_EXCEPTION_CLASS_E6NF &&
                                 kind != ZYDIS_EXCEPTION_CLASS_E9NF && kind != ZYDIS_EXCEPTION_CLASS_E10NF;
        if (!suppresses_faults)
            return;
        instruction->mask = z->avx.mask.reg;
        access->lane_bytes = operand->element_size / 8;
        access->is_packed = strstr(decoded->name, "compress") || strstr(decoded->name, "expand");
    }
    if (access->lane_bytes)
        access->traits |= TRAIT_MASKED;
}

static void describe(struct x86_instruction *instruction, struct operand_access *access,
                     const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
    unsigned bytes = operand->size / 8;
    access->address = instruction_address(instruction, decoded, operand);
    access->traits = traits_of(decoded, operand);
    access->bytes = bytes > LARGEST_ACCESS_BYTES ? LARGEST_ACCESS_BYTES : bytes;
    if (!bytes || (access->traits & TRAIT_PREFETCH))
        access->bytes = 1;

    bool pushes = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN && (access->traits & TRAIT_STACK) &&
                  (access->traits & TRAIT_WRITE);
    if (pushes)
        access->address.displacement = -(int64_t)bytes;
    if (pushes && decoded->z.meta.category == ZYDIS_CATEGORY_CALL)
        access->traits |= TRAIT_CALL;
    if (instruction->flow == FLOW_REPEAT)
        access->traits |= TRAIT_STRING;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB)
        describe_gather(instruction, access, decoded, operand);
    else
        find_mask(instruction, access, decoded, operand);
}

void instruction_find_accesses(struct x86_instruction *instruction, const struct decoded *decoded)
{
    if (only_names_memory(decoded))
        return;
    for (const ZydisDecodedOperand *operand = decoded->operands;
         operand < decoded->operands + decoded->z.operand_count; operand++) {
        bool is_access =
            operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (operand->mem.type == ZYDIS_MEMOP_TYPE_MEM || operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB);
        if (!is_access || instruction->access_count == MAX_ACCESSES)
            continue;
        struct operand_access *access = &instruction->accesses[instruction->access_count++];
        describe(instruction, access, decoded, operand);
        instruction->traits |= access->traits;
    }
    /* A copy reads before it writes. */
    if (instruction->access_count == 2 && (instruction->accesses[0].traits & TRAIT_WRITE)) {
        struct operand_access write = instruction->accesses[0];
        instruction->accesses[0] = instruction->accesses[1];
        instruction->accesses[1] = write;
    }
}
