/* The code that writes a block's addresses to the buffer. It moves the cursor once, at the end. */
#include "libcollect/arch/x86_64/translator/builder.h"

#include <string.h>

#define TAGS_AT ((int64_t)offsetof(struct trace_entries, tags))
#define MASK_LANES 32

_Static_assert(TRACE_FULL * sizeof(uint64_t) == 0x8000,
               "the sign of the cursor's low 16 bits must mean full");
_Static_assert(BLOCK_MAX_ENTRIES <= TRACE_BLOCK_MAX, "a block must fit past the mark");

unsigned tracing_entries(const struct x86_instruction *instruction)
{
    /* One more for a mask of over 32 lanes, or for the mark of a call. */
    if (instruction->gather_lanes)
        return instruction->gather_lanes;
    return instruction->access_count + (instruction->mask || instruction->flow != FLOW_PLAIN);
}

void tracing_check_room(struct block_builder *builder, enum dead_flags dead)
{
    struct code *code = builder->code;
    uint8_t *stub = builder_exit(builder, builder->block->pc, false);
    if (dead == DEAD_ALL) {
        emit_test16(code, BORROWED_CURSOR);
        emit_branch(code, IF_NEGATIVE, stub);
        return;
    }
    if (dead == DEAD_BUT_CARRY) {
        emit_lea(code, BORROWED_SCRATCH, based(BORROWED_CURSOR, -1));
        emit_increment16(code, BORROWED_SCRATCH);
        emit_branch(code, IF_NEGATIVE, stub);
        return;
    }
    /* Only a signal reads the spill: loading it here would make each block wait for the one before. */
    builder_spill(builder, RCX);
    emit_move(code, BORROWED_SCRATCH, RCX);
    emit_rcx_from_sign16(code, BORROWED_CURSOR);
    uint8_t *has_room = emit_skip_if_rcx_zero(code);
    emit_move(code, RCX, BORROWED_SCRATCH);
    emit_jump(code, stub);
    emit_land(code, has_room);
    emit_move(code, RCX, BORROWED_SCRATCH);
    builder->state.spilled &= ~(1U << RCX);
    builder_mark(builder);
}

/* Stores to one cache line merge if they follow each other and leave no hole, so the tags come together, and
 * whole unless their masks are in place already. */
void tracing_end(struct block_builder *builder)
{
    for (unsigned i = 0; i < builder->entries; i++) {
        struct trace_tag tag = builder->zone->unwritten_tags[i];
        uint32_t before_mask;
        memcpy(&before_mask, &tag, sizeof before_mask);
        (tag.mask ? emit_store32_constant : emit_store_constant)(
            builder->code, based(BORROWED_CURSOR, TAGS_AT + i * sizeof tag), before_mask);
    }
    emit_lea(builder->code, BORROWED_CURSOR, based(BORROWED_CURSOR, builder->entries * sizeof(uint64_t)));
    builder->has_saved_cursor = false;
    builder->entries = 0;
}

static void set_site(struct block_builder *builder, uint32_t number,
                     const struct x86_instruction *instruction, struct trace_site site)
{
    struct trace_buffer *buffer = &builder->zone->translator.buffer;
    site.code = builder->block->code + (instruction->pc - builder->block->pc);
    buffer->sites[number] = site;
    buffer->element_bytes[number] = builder->block->element_bytes;
}

static uint32_t add_site(struct block_builder *builder, const struct x86_instruction *instruction,
                         struct trace_site site)
{
    uint32_t number = builder->zone->translator.buffer.site_count++;
    set_site(builder, number, instruction, site);
    return number;
}

static void emit_entry(struct block_builder *builder, enum gpr address, uint32_t site)
{
    emit_store(builder->code, based(BORROWED_CURSOR, builder->entries * sizeof(uint64_t)), address);
    builder->zone->unwritten_tags[builder->entries++] =
        trace_tag_make(builder->zone->translator.buffer.sites, site, 0);
}

/* For the entry just written. */
static void emit_mask(struct block_builder *builder, enum gpr mask)
{
    int64_t at = TAGS_AT + (builder->entries - 1) * sizeof(uint64_t) + offsetof(struct trace_tag, mask);
    emit_store32(builder->code, based(BORROWED_CURSOR, at), mask);
    builder->zone->unwritten_tags[builder->entries - 1].mask = UINT32_MAX;
}

/* Returns the register that holds the address. */
static enum gpr emit_address(struct block_builder *builder, struct address address)
{
    enum gpr scratch = builder->scratch;
    bool is_absolute = address.base == NO_GPR && address.index == NO_GPR;
    unsigned stand_ins = borrow_rename(builder, &address, address.segment != BASE_FS);
    if (address.segment == BASE_FS) {
        /* A thread's block starts with its own address. */
        emit_load(builder->code, scratch,
                  (struct address){.base = NO_GPR, .index = NO_GPR, .scale = 1, .segment = BASE_FS});
        if (address.base != NO_GPR)
            emit_lea(builder->code, scratch, indexed(address.base, scratch, 1, 0));
        emit_lea(builder->code, scratch,
                 indexed(scratch, address.index, address.scale, (int32_t)address.displacement));
    } else if (is_absolute) {
        emit_constant(builder->code, scratch, address.displacement);
    } else if (address.index == NO_GPR && !address.displacement && !address.is_32_bit) {
        return address.base;
    } else {
        address.segment = BASE_NONE;
        emit_lea(builder->code, scratch, address);
    }
    borrow_end_rename(builder, stand_ins);
    return scratch;
}

/* Leaves one bit for each lane in the scratch register. */
static void load_lane_mask(struct block_builder *builder, const struct x86_instruction *instruction,
                           const struct operand_access *access)
{
    unsigned lanes = access->bytes / access->lane_bytes;
    bool is_opmask = instruction->mask >= ZYDIS_REGISTER_K0 && instruction->mask <= ZYDIS_REGISTER_K7;
    ZydisMnemonic move = access->lane_bytes == 8 ? ZYDIS_MNEMONIC_VMOVMSKPD : ZYDIS_MNEMONIC_VMOVMSKPS;
    if (is_opmask)
        move = lanes > MASK_LANES ? ZYDIS_MNEMONIC_KMOVQ
               : lanes > 16       ? ZYDIS_MNEMONIC_KMOVD
                                  : ZYDIS_MNEMONIC_KMOVW;
    ZydisRegister to = (lanes > MASK_LANES ? ZYDIS_REGISTER_RAX : ZYDIS_REGISTER_EAX) + builder->scratch;
    emit_encoded(builder->code, move, operand_register(to), operand_register(instruction->mask), NO_OPERAND);
}

static void rotate_scratch(struct block_builder *builder, unsigned bits)
{
    ZydisEncoderOperand scratch = operand_register(ZYDIS_REGISTER_RAX + builder->scratch);
    emit_encoded(builder->code, ZYDIS_MNEMONIC_RORX, scratch, scratch, operand_constant(bits));
}

static void save_gather_indices(struct block_builder *builder, ZydisRegister index)
{
    unsigned bytes = index >= ZYDIS_REGISTER_ZMM0 ? 64 : index >= ZYDIS_REGISTER_YMM0 ? 32 : 16;
    bool needs_evex = bytes == 64 || index - (bytes == 32 ? ZYDIS_REGISTER_YMM0 : ZYDIS_REGISTER_XMM0) >= 16;
    ZydisEncoderOperand to = operand_at(builder->scratch, bytes), from = operand_register(index);
    emit_lea(builder->code, builder->scratch, slot(builder->zone->gather_indices));
    if (needs_evex)
        emit_encoded(builder->code, ZYDIS_MNEMONIC_VMOVUPS, to, operand_register(ZYDIS_REGISTER_K0), from);
    else
        emit_encoded(builder->code, ZYDIS_MNEMONIC_VMOVUPS, to, from, NO_OPERAND);
}

static void trace_gather(struct block_builder *builder, const struct x86_instruction *instruction,
                         uint32_t site)
{
    const struct operand_access *access = &instruction->accesses[0];
    struct address start = access->address;
    unsigned stand_ins = borrow_rename(builder, &start, false);
    struct address lane = indexed(start.base, builder->scratch, start.scale, start.displacement);
    unsigned first = builder->entries;
    save_gather_indices(builder, instruction->gather_index);
    for (unsigned i = 0; i < instruction->gather_lanes; i++) {
        struct address index = slot(builder->zone->gather_indices + i * instruction->gather_index_bytes);
        (instruction->gather_index_bytes == 8 ? emit_load : emit_load32_signed)(builder->code,
                                                                                builder->scratch, index);
        emit_lea(builder->code, builder->scratch, lane);
        emit_entry(builder, builder->scratch, site);
    }
    borrow_end_rename(builder, stand_ins);
    load_lane_mask(builder, instruction, access);
    for (builder->entries = first + 1;; builder->entries++) {
        emit_mask(builder, builder->scratch);
        if (builder->entries == first + instruction->gather_lanes)
            break;
        rotate_scratch(builder, 1);
    }
}

static void trace_masked(struct block_builder *builder, const struct x86_instruction *instruction,
                         const struct operand_access *access, struct trace_site site)
{
    bool has_halves = access->bytes / access->lane_bytes > MASK_LANES;
    struct address address = access->address;
    site.bytes /= 1 + has_halves;
    uint32_t number = add_site(builder, instruction, site);
    for (int half = 0; half <= has_halves; half++, address.displacement += site.bytes) {
        emit_entry(builder, emit_address(builder, address), number);
        load_lane_mask(builder, instruction, access);
        if (half)
            rotate_scratch(builder, MASK_LANES);
        emit_mask(builder, builder->scratch);
    }
}

static struct trace_site site_of(const struct operand_access *access, const struct module *module)
{
    return (struct trace_site){.traits = access->traits,
                               .bytes = access->bytes,
                               .lane_bytes = access->lane_bytes,
                               .is_packed = access->is_packed,
                               .in_library = module->kind == MODULE_LIBRARY};
}

void tracing_use_bundles(struct block_builder *builder, const struct bundles *bundles,
                         const struct block_plan *plan)
{
    struct trace_buffer *buffer = &builder->zone->translator.buffer;
    unsigned per_copy = bundles->access_count / builder->block->copies;
    builder->bundles = bundles;
    for (unsigned i = 0, order = 0; order < bundles->access_count; i++) {
        const struct x86_instruction *instruction = &plan->instructions[i % plan->count];
        for (unsigned access = 0; access < instruction->access_count; access++, order++) {
            const struct bundle_member *member = &bundles->members[order];
            struct trace_site site = site_of(&instruction->accesses[access], plan->module);
            site.offset = member->at - bundles->list[member->bundle].low;
            site.order = order;
            site.to_original = (int16_t)(bundles->members[order % per_copy].site - member->site);
            set_site(builder, builder->first_site + member->site, instruction, site);
        }
    }
    buffer->site_count += bundles->access_count;
}

static void trace_in_bundle(struct block_builder *builder, struct address address)
{
    unsigned order = builder->accesses++, number = builder->bundles->members[order].bundle;
    const struct bundle *bundle = &builder->bundles->list[number];
    if (bundle->leader != order) {
        builder->zone->unwritten_tags[number].followers++;
        return;
    }
    address.displacement += bundle->low;
    emit_entry(builder, emit_address(builder, address), builder->first_site + bundle->first_site);
    builder->zone->unwritten_tags[number].last_byte = bundle->high - bundle->low - 1;
}

void tracing_end_early(struct block_builder *builder, unsigned accesses)
{
    for (unsigned order = 0; order < accesses; order++) {
        unsigned number = builder->bundles->members[order].bundle;
        const struct bundle *bundle = &builder->bundles->list[number];
        builder->zone->unwritten_tags[number].followers =
            builder->bundles->members[order].site - bundle->first_site;
        builder->entries += bundle->leader == order;
    }
    tracing_end(builder);
}

void tracing_emit(struct block_builder *builder, const struct x86_instruction *instruction,
                  const struct module *module)
{
    for (const struct operand_access *access = instruction->accesses;
         access < instruction->accesses + instruction->access_count; access++) {
        struct trace_site site = site_of(access, module);
        if (builder->bundles) {
            trace_in_bundle(builder, access->address);
        } else if (instruction->gather_lanes) {
            trace_gather(builder, instruction, add_site(builder, instruction, site));
        } else if (access->lane_bytes) {
            trace_masked(builder, instruction, access, site);
        } else if (instruction->flow == FLOW_REPEAT) {
            site.bytes = STRING_ACCESS_BYTES;
            site.lane_bytes = 1;
            emit_entry(builder, emit_address(builder, access->address), add_site(builder, instruction, site));
            emit_mask(builder, RCX);
            emit_store8_constant(builder->code, slot(&builder->zone->translator.buffer.has_strings), true);
        } else {
            emit_entry(builder, emit_address(builder, access->address), add_site(builder, instruction, site));
        }
    }
}

void tracing_mark_call(struct block_builder *builder, const struct x86_instruction *instruction)
{
    emit_constant(builder->code, builder->scratch, 0);
    emit_entry(builder, builder->scratch,
               add_site(builder, instruction, (struct trace_site){.traits = TRAIT_CALL}));
}
