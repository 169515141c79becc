/* Compilers keep data out of x86-64 code, so a function is decoded in one sweep. */
#include "symbols/arch/flow.h"
#include "symbols/arch/x86_64/decode_at.h"
#include "symbols/binary/symbol_name.h"

#include <string.h>

/* How far before an indirect jump the load from its table may be, in instructions. */
#define TABLE_LOAD_DISTANCE 12
#define MAX_TABLE_ENTRIES 8192
/* A callee that is longer than this, and has not returned yet, is taken to return. */
#define MAX_NORETURN_BYTES 4096
/* glibc's _start calls __libc_start_main within this distance. */
#define MAX_START_BYTES 64

struct swept_instruction {
    uint64_t address;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* A constant address put in a register: perhaps that of a jump table. */
struct address_load {
    uint64_t at, address;
    ZydisRegister destination;
};

struct decoding {
    struct binary *binary;
    struct function_flow *flow;
    GArray *address_loads, *indirect_jumps;
};

static bool decode(Elf *elf, uint64_t address, struct swept_instruction *instruction)
{
    instruction->address = address;
    return decode_at(elf, address, &instruction->decoded, instruction->operands);
}

/* The address in a relative or RIP-relative operand of this type; else 0. */
static uint64_t address_in(const struct swept_instruction *instruction, int number, ZydisOperandType type)
{
    const ZydisDecodedOperand *operand = &instruction->operands[number];
    ZyanU64 address;
    return number < instruction->decoded.operand_count_visible && operand->type == type &&
                   ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction->decoded, operand, instruction->address,
                                                         &address))
               ? address
               : 0;
}

static bool is_jump(const struct swept_instruction *instruction)
{
    return instruction->decoded.meta.category == ZYDIS_CATEGORY_COND_BR ||
           instruction->decoded.mnemonic == ZYDIS_MNEMONIC_JMP;
}

static bool has_way_out(struct binary *binary, const struct symbol *function)
{
    struct swept_instruction next;
    for (uint64_t address = function->start; address < function->end; address += next.decoded.length) {
        if (address - function->start > MAX_NORETURN_BYTES || !decode(binary->file.elf, address, &next) ||
            next.decoded.meta.category == ZYDIS_CATEGORY_RET)
            return true;
        if (!is_jump(&next))
            continue;
        /* A tail call goes to an entry. Other jumps that leave go to the function's cold part. */
        uint64_t target = address_in(&next, 0, ZYDIS_OPERAND_TYPE_IMMEDIATE);
        const struct symbol *other = symbol_table_function(binary->symbols, target);
        if (!other ||
            (other != function && other->owner != function && (other->name || other->start == target)))
            return true;
    }
    /* Hand-written code may run on into the next function. */
    return function->start >= function->end ||
           (next.decoded.meta.category != ZYDIS_CATEGORY_CALL && !is_jump(&next) &&
            next.decoded.mnemonic != ZYDIS_MNEMONIC_UD2 && next.decoded.mnemonic != ZYDIS_MNEMONIC_NOP);
}

static bool function_returns(struct binary *binary, uint64_t entry, const char *name)
{
    const struct symbol *function = symbol_table_function(binary->symbols, entry);
    if (function && function->start == entry)
        return has_way_out(binary, function);
    return !symbol_name_never_returns(name);
}

/* What a call goes to through the global offset table, directly or by a linkage stub. */
static const struct symbol *imported_callee(struct binary *binary, const struct swept_instruction *call)
{
    struct swept_instruction stub;
    uint64_t target = address_in(call, 0, ZYDIS_OPERAND_TYPE_IMMEDIATE);
    if (!target)
        return symbol_table_import(binary->symbols, address_in(call, 0, ZYDIS_OPERAND_TYPE_MEMORY));
    bool decoded = decode(binary->file.elf, target, &stub);
    if (decoded && stub.decoded.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        decoded = decode(binary->file.elf, target + stub.decoded.length, &stub);
    return decoded && is_jump(&stub)
               ? symbol_table_import(binary->symbols, address_in(&stub, 0, ZYDIS_OPERAND_TYPE_MEMORY))
               : NULL;
}

/* Unrelated code follows a call that never returns, and an edge to it could close a false loop. */
static bool call_returns(struct binary *binary, const struct swept_instruction *call)
{
    uint64_t target = address_in(call, 0, ZYDIS_OPERAND_TYPE_IMMEDIATE);
    void *known, *key = GSIZE_TO_POINTER(target ? target : address_in(call, 0, ZYDIS_OPERAND_TYPE_MEMORY));
    if (g_hash_table_lookup_extended(binary->returns, key, NULL, &known))
        return known != NULL;
    const struct symbol *import = imported_callee(binary, call);
    bool returns = import ? function_returns(binary, import->start, import->name)
                          : function_returns(binary, target, NULL);
    g_hash_table_insert(binary->returns, key, GINT_TO_POINTER(returns));
    return returns;
}

/* A local variable, a spilled register or a constant. */
static bool is_scalar_slot(const ZydisDecodedOperandMem *memory)
{
    return memory->index == ZYDIS_REGISTER_NONE &&
           (memory->base == ZYDIS_REGISTER_RSP || memory->base == ZYDIS_REGISTER_RBP ||
            memory->base == ZYDIS_REGISTER_RIP);
}

static void classify(const struct swept_instruction *instruction, struct flow_step *step)
{
    static const struct {
        const char *part;
        uint8_t operations;
    } kinds[] = {{"add", STEP_ADD},     {"sub", STEP_ADD},      {"mul", STEP_MULTIPLY},
                 {"fm", STEP_MULTIPLY}, {"fnm", STEP_MULTIPLY}, {"div", STEP_DIVIDE},
                 {"sqrt", STEP_ROOT},   {"max", STEP_ADD},      {"min", STEP_ADD}};
    const ZydisDecodedOperand *first = &instruction->operands[0];
    if (!instruction->decoded.operand_count_visible)
        return;
    for (const ZydisDecodedOperand *operand = first;
         operand < first + instruction->decoded.operand_count_visible; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !is_scalar_slot(&operand->mem) && !step->is_padding)
            step->operations |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? STEP_STORE : STEP_LOAD;
    if (first->element_type != ZYDIS_ELEMENT_TYPE_FLOAT32 &&
        first->element_type != ZYDIS_ELEMENT_TYPE_FLOAT64)
        return;
    const char *name = ZydisMnemonicGetString(instruction->decoded.mnemonic);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (strstr(name, kinds[i].part)) {
            step->operations |= kinds[i].operations;
            step->vector_bytes = name[strlen(name) - 2] == 'p' ? first->size / 8 : 0;
        }
}

static struct flow_step make_step(struct decoding *decoding, const struct swept_instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->decoded.mnemonic;
    struct flow_step step = {
        .span = {instruction->address, instruction->address + instruction->decoded.length},
        .is_padding = mnemonic == ZYDIS_MNEMONIC_NOP || mnemonic == ZYDIS_MNEMONIC_INT3,
        .falls_through = mnemonic != ZYDIS_MNEMONIC_JMP && mnemonic != ZYDIS_MNEMONIC_RET &&
                         mnemonic != ZYDIS_MNEMONIC_UD2 && mnemonic != ZYDIS_MNEMONIC_HLT};
    if (is_jump(instruction)) {
        step.target = address_in(instruction, 0, ZYDIS_OPERAND_TYPE_IMMEDIATE);
        if (!step.target)
            g_array_append_val(decoding->indirect_jumps, instruction->address);
    } else if (mnemonic == ZYDIS_MNEMONIC_CALL) {
        step.operations = STEP_CALL;
        step.falls_through = call_returns(decoding->binary, instruction);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEA) {
        struct address_load load = {instruction->address,
                                    address_in(instruction, 1, ZYDIS_OPERAND_TYPE_MEMORY),
                                    instruction->operands[0].reg.value};
        if (load.address)
            g_array_append_val(decoding->address_loads, load);
    } else
        classify(instruction, &step);
    return step;
}

static void sweep(struct decoding *decoding, const struct symbol *part)
{
    size_t available;
    elf_file_bytes(decoding->binary->file.elf, part->start, &available);
    for (uint64_t address = part->start; address < MIN(part->end, part->start + available);) {
        struct swept_instruction instruction;
        struct flow_step step = decode(decoding->binary->file.elf, address, &instruction)
                                    ? make_step(decoding, &instruction)
                                    : (struct flow_step){.span = {address, address + 1}};
        g_array_append_val(decoding->flow->steps, step);
        address = step.span.end;
    }
}

/* A stripped file does not say whose a cold part is, but it gives itself away by jumping back. */
static void sweep_unnamed_cold_parts(struct decoding *decoding, const struct symbol *function)
{
    GArray *steps = decoding->flow->steps;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0, own = steps->len; i < own; i++) {
        const struct symbol *part = symbol_table_function(decoding->binary->symbols,
                                                          g_array_index(steps, struct flow_step, i).target);
        if (!part || part->name || part == function || !g_hash_table_add(seen, (void *)part))
            continue;
        guint before = steps->len;
        bool jumps_back = false;
        sweep(decoding, part);
        for (guint j = before; j < steps->len; j++) {
            uint64_t target = g_array_index(steps, struct flow_step, j).target;
            jumps_back |= target > function->start && target < function->end;
        }
        if (!jumps_back)
            g_array_set_size(steps, before);
    }
}

static bool starts_other_table(const struct decoding *decoding, uint64_t address)
{
    FOR_EACH_ELEMENT (decoding->address_loads, const struct address_load, load)
        if (load->address == address)
            return true;
    return false;
}

/* Entries of 4 bytes are relative to the table. It ends where one is no instruction of this function. */
static bool read_table(struct decoding *decoding, uint64_t jump, uint64_t table, size_t entry_bytes)
{
    size_t available, count = 0;
    const uint8_t *entries = elf_file_bytes(decoding->binary->file.elf, table, &available);
    for (; count < MIN(available / entry_bytes, MAX_TABLE_ENTRIES); count++) {
        struct table_jump way = {jump, 0};
        memcpy(&way.to, entries + count * entry_bytes, entry_bytes);
        if (entry_bytes == sizeof(int32_t))
            way.to = table + (int32_t)way.to;
        const struct flow_step *step = span_find(decoding->flow->steps, way.to);
        if (count && starts_other_table(decoding, table + count * entry_bytes))
            break;
        if (step && step->span.start == way.to) {
            g_array_append_val(decoding->flow->table_jumps, way);
            continue;
        }
        /* A case may lie in a cold part that has not been recognised. */
        const struct symbol *other = symbol_table_function(decoding->binary->symbols, way.to);
        if (step || !other || other->name)
            break;
    }
    GArray *ways = decoding->flow->table_jumps;
    return ways->len && g_array_index(ways, struct table_jump, ways->len - 1).from == jump;
}

/* Tries what was loaded into `base`, nearest before the jump first: the load may have been hoisted far. */
static bool read_table_at_register(struct decoding *decoding, uint64_t jump, ZydisRegister base,
                                   size_t entry_bytes)
{
    const struct address_load *loads = (const struct address_load *)decoding->address_loads->data;
    guint count = decoding->address_loads->len, before = 0;
    while (before < count && loads[before].at < jump)
        before++;
    for (guint i = 1; i <= count; i++) {
        const struct address_load *load = &loads[(before + count - i) % count];
        if (load->destination == base && read_table(decoding, jump, load->address, entry_bytes))
            return true;
    }
    return false;
}

/* The operand by which an instruction reads an element of a table, or NULL. */
static const ZydisDecodedOperand *table_operand(const struct swept_instruction *instruction)
{
    for (int i = 0; i < instruction->decoded.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.index != ZYDIS_REGISTER_NONE &&
            operand->actions == ZYDIS_OPERAND_ACTION_READ && (operand->size == 32 || operand->size == 64))
            return operand;
    }
    return NULL;
}

static void follow_indirect_jump(struct decoding *decoding, uint64_t jump)
{
    GArray *steps = decoding->flow->steps;
    size_t after = span_find(steps, jump) ? span_count_to(steps, jump) : 0;
    for (size_t back = 1; back <= MIN(after, TABLE_LOAD_DISTANCE); back++) {
        struct swept_instruction load;
        const ZydisDecodedOperand *operand =
            decode(decoding->binary->file.elf, span_at(steps, after - back)->start, &load)
                ? table_operand(&load)
                : NULL;
        if (!operand)
            continue;
        size_t entry_bytes = operand->size / 8;
        if (operand->mem.base == ZYDIS_REGISTER_NONE
                ? read_table(decoding, jump, operand->mem.disp.value, entry_bytes)
                : read_table_at_register(decoding, jump, operand->mem.base, entry_bytes) ||
                      (operand->mem.scale == 1 &&
                       read_table_at_register(decoding, jump, operand->mem.index, entry_bytes)))
            return;
    }
}

void flow_decode(struct binary *binary, const struct symbol *function, struct function_flow *flow)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(binary->file.elf, &header) || header.e_machine != EM_X86_64)
        return;
    g_autoptr(GArray) loads = g_array_new(FALSE, FALSE, sizeof(struct address_load));
    g_autoptr(GArray) jumps = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct decoding decoding = {binary, flow, loads, jumps};
    sweep(&decoding, function);
    for (const struct symbol *part = function->cold; part; part = part->cold)
        sweep(&decoding, part);
    sweep_unnamed_cold_parts(&decoding, function);
    g_array_sort(flow->steps, span_compare);
    FOR_EACH_ELEMENT (jumps, const uint64_t, jump)
        follow_indirect_jump(&decoding, *jump);
}

uint64_t flow_find_main(Elf *elf)
{
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64 || !header.e_entry)
        return 0;
    struct swept_instruction next;
    uint64_t argument = 0;
    for (uint64_t at = header.e_entry; at < header.e_entry + MAX_START_BYTES && decode(elf, at, &next);
         at += next.decoded.length) {
        const ZydisDecodedOperand *to = &next.operands[0], *from = &next.operands[1];
        if (next.decoded.mnemonic == ZYDIS_MNEMONIC_CALL)
            return argument;
        if (next.decoded.operand_count_visible != 2 || to->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            (to->reg.value != ZYDIS_REGISTER_RDI && to->reg.value != ZYDIS_REGISTER_EDI))
            continue;
        argument = next.decoded.mnemonic == ZYDIS_MNEMONIC_LEA
                       ? address_in(&next, 1, ZYDIS_OPERAND_TYPE_MEMORY)
                   : from->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? from->imm.value.u
                                                                : 0;
    }
    return 0;
}
