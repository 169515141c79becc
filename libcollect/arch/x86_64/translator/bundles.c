#include "libcollect/arch/x86_64/translator/bundles.h"

/* A bundle's displacement must still fit an instruction. */
#define LARGEST_DISPLACEMENT (1 << 30)

/* A register's value, as a constant added to one that the block does not know. */
struct value {
    uint16_t unknown;
    int64_t added;
};

/* Addresses with the same unknowns and scale differ by their constants. */
struct formula {
    uint16_t base, index;
    uint8_t scale;
    int64_t constant;
};

struct bundling {
    struct bundles *bundles;
    struct value values[GPR_COUNT + 1]; /* NO_GPR is always 0 */
    uint16_t unknowns;
    struct formula leaders[BLOCK_MAX_ENTRIES];
};

/* The model takes a bundle for plain loads and stores. */
static bool allows_bundles(const struct x86_instruction *instruction)
{
    return !instruction->mask &&
           !(instruction->traits & (TRAIT_GATHER | TRAIT_STRING | TRAIT_PREFETCH | TRAIT_NON_TEMPORAL));
}

static struct formula formula_of(struct bundling *search, struct address address)
{
    bool is_absolute = address.base == NO_GPR && address.index == NO_GPR;
    bool is_far = address.displacement > LARGEST_DISPLACEMENT || address.displacement < -LARGEST_DISPLACEMENT;
    if (address.segment != BASE_NONE || address.is_32_bit || (is_far && !is_absolute))
        return (struct formula){.base = ++search->unknowns};
    struct value base = search->values[address.base], index = search->values[address.index];
    return (struct formula){base.unknown, index.unknown, address.scale,
                            base.added + index.added * address.scale + address.displacement};
}

static bool try_joining(struct bundle *bundle, struct formula leader, struct formula formula, int bytes)
{
    if (formula.base != leader.base || formula.index != leader.index || formula.scale != leader.scale ||
        bundle->size == TRACE_BUNDLE_MAX)
        return false;
    int64_t at = formula.constant - leader.constant;
    int64_t low = at < bundle->low ? at : bundle->low,
            high = at + bytes > bundle->high ? at + bytes : bundle->high;
    if (high - low > TRACE_SPAN_BYTES)
        return false;
    bundle->low = (int8_t)low;
    bundle->high = (int8_t)high;
    return true;
}

static void add_access(struct bundling *search, const struct operand_access *access)
{
    struct bundles *bundles = search->bundles;
    struct formula formula = formula_of(search, access->address);
    unsigned number = 0;
    while (number < bundles->count &&
           !try_joining(&bundles->list[number], search->leaders[number], formula, access->bytes))
        number++;
    if (number == bundles->count) {
        bundles->list[bundles->count++] =
            (struct bundle){.leader = bundles->access_count, .high = (int8_t)access->bytes};
        search->leaders[number] = formula;
    }
    bundles->members[bundles->access_count++] =
        (struct bundle_member){.bundle = number,
                               .site = bundles->list[number].size++,
                               .at = (int8_t)(formula.constant - search->leaders[number].constant)};
}

static void follow_writes(struct bundling *search, const struct x86_instruction *instruction)
{
    for (unsigned written = instruction->written_gprs; written; written &= written - 1) {
        enum gpr gpr = __builtin_ctz(written);
        if (gpr == RSP && instruction->stack_step)
            search->values[gpr].added += instruction->stack_step;
        else if (gpr == instruction->step.gpr && instruction->step.amount && !instruction->step.is_narrow)
            search->values[gpr].added += instruction->step.amount;
        else
            search->values[gpr] = (struct value){.unknown = ++search->unknowns};
    }
}

/* A bundle's sites follow each other. */
static void number_sites(struct bundles *bundles)
{
    for (unsigned i = 0, sites = 0; i < bundles->count; sites += bundles->list[i++].size)
        bundles->list[i].first_site = sites;
    for (unsigned i = 0; i < bundles->access_count; i++)
        bundles->members[i].site += bundles->list[bundles->members[i].bundle].first_site;
}

bool bundles_find(struct bundles *bundles, const struct block_plan *plan, unsigned copies)
{
    struct bundling search;
    search.bundles = bundles;
    search.unknowns = 0;
    for (enum gpr gpr = RAX; gpr <= NO_GPR; gpr++)
        search.values[gpr] = (struct value){.unknown = gpr == NO_GPR ? 0 : ++search.unknowns};
    bundles->count = bundles->access_count = 0;
    for (unsigned i = 0; i < copies * plan->count; i++) {
        const struct x86_instruction *instruction = &plan->instructions[i % plan->count];
        if (!allows_bundles(instruction))
            return false;
        for (unsigned access = 0; access < instruction->access_count; access++)
            add_access(&search, &instruction->accesses[access]);
        follow_writes(&search, instruction);
    }
    number_sites(bundles);
    return bundles->count < bundles->access_count;
}
