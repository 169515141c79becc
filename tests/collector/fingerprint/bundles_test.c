/* Bundles against the addresses that an interpreter gets for random blocks. */
#include "libcollect/arch/x86_64/translator/bundles.h"
#include "tests/lib/unit.h"

#include <glib.h>

static const enum gpr used_gprs[] = {RAX, RSP, R13, NO_GPR};

static enum gpr random_gpr(GRand *random, bool may_be_none)
{
    return used_gprs[g_rand_int_range(random, 0, 3 + may_be_none)];
}

static struct x86_instruction random_instruction(GRand *random)
{
    struct x86_instruction instruction = {.access_count = g_rand_int_range(random, 0, MAX_ACCESSES + 1)};
    for (unsigned i = 0; i < instruction.access_count; i++)
        instruction.accesses[i] = (struct operand_access){
            .address = {.displacement = g_rand_int_range(random, -50, 50),
                        .base = random_gpr(random, true),
                        .index = g_rand_boolean(random) ? NO_GPR : random_gpr(random, false),
                        .scale = 1 << g_rand_int_range(random, 0, 4)},
            .bytes = 1 << g_rand_int_range(random, 0, 7)};
    enum gpr gpr = random_gpr(random, false);
    int kind = g_rand_int_range(random, 0, 12);
    instruction.written_gprs = kind < 4 ? 1U << gpr : 0;
    if (kind < 2)
        instruction.step = (struct register_step){g_rand_int_range(random, -9, 9), gpr, kind == 1};
    else if (kind == 2 && gpr == RSP)
        instruction.stack_step = -8;
    return instruction;
}

static uint64_t random_value(GRand *random)
{
    return (uint64_t)g_rand_int(random) << 32 | g_rand_int(random);
}

static void execute(const struct x86_instruction *instruction, uint64_t *gprs, GRand *random)
{
    if (!instruction->written_gprs)
        return;
    uint64_t *value = &gprs[__builtin_ctz(instruction->written_gprs)];
    if (instruction->step.amount)
        *value =
            (*value + instruction->step.amount) & (instruction->step.is_narrow ? UINT32_MAX : UINT64_MAX);
    else
        *value = instruction->stack_step ? *value + instruction->stack_step : random_value(random);
}

static void check_pass(const struct block_plan *plan, unsigned copies, const struct bundles *bundles,
                       GRand *random)
{
    uint64_t gprs[GPR_COUNT + 1] = {0}, addresses[BLOCK_MAX_ENTRIES];
    bool has_site[BLOCK_MAX_ENTRIES] = {false};
    for (enum gpr gpr = RAX; gpr < GPR_COUNT; gpr++)
        gprs[gpr] = random_value(random);
    unsigned order = 0;
    for (unsigned i = 0; i < copies * plan->count; i++) {
        const struct x86_instruction *instruction = &plan->instructions[i % plan->count];
        for (unsigned a = 0; a < instruction->access_count; a++, order++) {
            struct operand_access access = instruction->accesses[a];
            const struct bundle_member *member = &bundles->members[order];
            const struct bundle *bundle = &bundles->list[member->bundle];
            addresses[order] = gprs[access.address.base] + gprs[access.address.index] * access.address.scale +
                               access.address.displacement;
            CU_ASSERT(bundle->leader <= order && addresses[order] == addresses[bundle->leader] + member->at);
            CU_ASSERT(member->at >= bundle->low && member->at + access.bytes <= bundle->high);
            CU_ASSERT(bundle->high - bundle->low <= LINE_BYTES && bundle->size <= TRACE_BUNDLE_MAX);
            CU_ASSERT(!has_site[member->site] && member->site - bundle->first_site < bundle->size);
            has_site[member->site] = true;
        }
        execute(instruction, gprs, random);
    }
    CU_ASSERT_EQUAL(order, bundles->access_count);
}

static void test_members_lie_where_they_are_said_to(void)
{
    static struct block_plan plan;
    GRand *random = g_rand_new_with_seed(1);
    unsigned bundled = 0;
    for (int round = 0; round < 2000; round++) {
        plan.count = g_rand_int_range(random, 1, 9);
        for (unsigned i = 0; i < plan.count; i++)
            plan.instructions[i] = random_instruction(random);
        unsigned copies = 1U << g_rand_int_range(random, 0, 4);
        struct bundles bundles;
        bundled += bundles_find(&bundles, &plan, copies);
        check_pass(&plan, copies, &bundles, random);
    }
    CU_ASSERT(bundled > 1000);
    g_rand_free(random);
}

static void test_eight_trips_over_doubles_take_one_entry(void)
{
    static struct block_plan plan = {
        .instructions = {{.accesses = {{{0, RDX, RAX, 8, BASE_NONE, false}, TRAIT_READ, 8, 0}},
                          .access_count = 1},
                         {.step = {1, RAX, false}, .written_gprs = 1U << RAX}},
        .count = 2};
    struct bundles bundles;
    CU_ASSERT(bundles_find(&bundles, &plan, 8) && bundles.count == 1);
    plan.instructions[0].traits = TRAIT_PREFETCH;
    CU_ASSERT(!bundles_find(&bundles, &plan, 8));
}

CU_TestInfo unit_tests[] = {
    {"members lie where they are said to", test_members_lie_where_they_are_said_to},
    {"eight trips over doubles take one entry", test_eight_trips_over_doubles_take_one_entry},
    CU_TEST_INFO_NULL,
};
