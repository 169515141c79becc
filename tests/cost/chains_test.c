/* Loops of a few instructions, whose latencies add up by hand. */
#include "analysis/model/cost/chains.h"
#include "tests/lib/unit.h"

#include <math.h>

#define TRIPS 1000
#define EXACTLY 1e-6

/* In nanoseconds, and unlike each other, so that a sum tells its parts. */
enum {
    CYCLE = 1,
    ADD = 7,
    MULTIPLY = 11,
    FMA = 13,
    DIVIDE = 41,
    ROOT = 59,
    LOAD = 17,
    FORWARD = 23
};

/* Registers. */
enum {
    I = 1 << 0,
    P = 1 << 1,
    FLAGS = 1 << 2,
    S = 1 << 3,
    T = 1 << 4,
    X = 1 << 5,
    Y = 1 << 6,
    H = 1 << 7
};

#define FLOATING(name, ...)                                       \
    {                                                             \
        .kind = OPERATION_##name, .element_bytes = 8, __VA_ARGS__ \
    }
#define LOADS(to, address)                                                \
    {                                                                     \
        .traits = OPERATION_LOADS, .writes = (to), .addresses = (address) \
    }
#define STORES(from, address)                                               \
    {                                                                       \
        .traits = OPERATION_STORES, .reads = (from), .addresses = (address) \
    }
#define ADDS(to, from) FLOATING(ADD, .reads = (to) | (from), .writes = (to), .marked = (to) | (from))
#define MULTIPLIES(to, by) FLOATING(MULTIPLY, .reads = (to) | (by), .writes = (to))
#define DIVIDES(to, by) FLOATING(DIVIDE, .reads = (to) | (by), .writes = (to), .marked = (by))
#define LEAVES_ON(what)                                                      \
    {.kind = OPERATION_INTEGER, .reads = (what), .writes = FLAGS},           \
    {                                                                        \
        .kind = OPERATION_BRANCH, .traits = OPERATION_LEAVES, .reads = FLAGS \
    }
#define NEXT_TRIP {.kind = OPERATION_INTEGER, .reads = I, .writes = I | FLAGS, .marked = I}, LEAVES_ON(I)

/* Its instructions have the codes 1, 2 and so on. */
struct made_loop {
    struct operations_row rows[16];
    uint64_t fed_load; /* gets its value as `forwarding` says */
    struct forwarding forwarding;
    uint64_t rare;                /* runs in one trip of a thousand */
    uint64_t taken;               /* a branch that goes the other way once */
    double more_runs;             /* than one */
    struct operations_row around; /* the one instruction of a loop around it, if it writes anything */
    struct machine_operation operations[16]; /* as chains_find leaves them */
    GArray *forwardings;
};

static const GArray *forwardings_of(void *source, uint64_t load)
{
    const struct made_loop *loop = source;
    return load == loop->fed_load ? loop->forwardings : NULL;
}

static struct chains chains_of(struct made_loop *loop)
{
    static const struct prices prices = {.ns = {[PRICE_CYCLE] = CYCLE,
                                                [PRICE_ADD_LATENCY] = ADD,
                                                [PRICE_MULTIPLY_LATENCY] = MULTIPLY,
                                                [PRICE_FMA_LATENCY] = FMA,
                                                [PRICE_DIVIDE_LATENCY] = DIVIDE,
                                                [PRICE_ROOT_LATENCY] = ROOT,
                                                [PRICE_LOAD_LATENCY] = LOAD,
                                                [PRICE_FORWARD_LATENCY] = FORWARD}};
    g_autoptr(GArray) inside = g_array_new(FALSE, FALSE, sizeof(struct machine_operation));
    g_autoptr(GArray) outside = g_array_new(FALSE, FALSE, sizeof(struct machine_operation));
    g_autoptr(GArray) forwardings = g_array_new(FALSE, FALSE, sizeof(struct forwarding));
    loop->forwardings = g_array_append_val(forwardings, loop->forwarding);
    for (struct operations_row *row = loop->rows; row->reads || row->writes; row++) {
        row->code = inside->len + 1;
        struct machine_operation operation = {.row = row,
                                              .executions = row->code == loop->rare ? 1 : TRIPS,
                                              .rare_turns = row->code == loop->taken};
        g_array_append_val(inside, operation);
    }
    g_array_append_vals(outside, &(struct machine_operation){.row = &loop->around, .executions = 1}, 1);
    struct machine_body outer = {.operations = outside, .is_loop = true, .has_inner_loops = true, .trips = 1};
    struct machine_body body = {.operations = inside,
                                .outer = loop->around.writes ? &outer : NULL,
                                .is_loop = true,
                                .trips = TRIPS,
                                .runs = 1 + loop->more_runs};
    struct chains chains = chains_find(&body, &prices, forwardings_of, loop);
    for (guint i = 0; i < inside->len; i++)
        loop->operations[i] = g_array_index(inside, struct machine_operation, i);
    return chains;
}

#define CHAINS(...) chains_of(&(struct made_loop){.rows = {__VA_ARGS__}})
#define ASSERT_LONGEST(chains, expected_kind, ns)                      \
    do {                                                               \
        CU_ASSERT_EQUAL((chains).longest.kind, expected_kind);         \
        CU_ASSERT_DOUBLE_EQUAL((chains).longest.trip_ns, ns, EXACTLY); \
    } while (0)

static void independent_trips_have_only_their_counter(void)
{
    struct chains chains = CHAINS(LOADS(X, I), DIVIDES(X, H), ADDS(X, Y), STORES(X, I), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_COUNTER, CYCLE);
    CU_ASSERT_EQUAL(chains.kinds, 1 << CHAIN_COUNTER);
    CU_ASSERT_EQUAL(chains.sum_count, 0);
    CU_ASSERT_FALSE(chains.ends_on_data);
    chains = CHAINS(LOADS(X, P), STORES(X, P));
    ASSERT_LONGEST(chains, CHAIN_COUNTER, 0);
    CU_ASSERT_EQUAL(chains.kinds, 0);
}

static void an_ordered_sum_waits_for_its_addition_alone(void)
{
    struct chains chains = CHAINS(LOADS(X, I), MULTIPLIES(X, H), ADDS(S, X), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_SUM, ADD);
    CU_ASSERT_EQUAL(chains.kinds, 1 << CHAIN_COUNTER | 1 << CHAIN_SUM);
    CU_ASSERT_EQUAL(chains.longest.code, 3);
    CU_ASSERT(chains.sum_count == 1 && chains.sums[0] == 3 && chains.sums[1] == 0);
    CU_ASSERT_FALSE(chains.longest.is_in_vectors || chains.longest.is_through_memory);
    chains =
        CHAINS(LOADS(X, I), FLOATING(ADD, .vector_bytes = 32, .reads = S | X, .writes = S, .marked = S | X),
               NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_SUM, ADD);
    CU_ASSERT(chains.longest.is_in_vectors);
}

static void unrolling_lengthens_a_sum_unless_it_has_two_accumulators(void)
{
    struct chains chains =
        CHAINS(LOADS(X, I), ADDS(S, X), LOADS(X, I), ADDS(S, X), LOADS(X, I), ADDS(S, X), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_SUM, 3 * ADD);
    CU_ASSERT_DOUBLE_EQUAL(chains.longest.links[OPERATION_ADD], 3, EXACTLY);
    CU_ASSERT_EQUAL(chains.sum_count, 1);
    chains = CHAINS(LOADS(X, I), ADDS(S, X), LOADS(X, I), ADDS(T, X), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_SUM, ADD);
    CU_ASSERT(chains.sum_count == 2 && chains.sums[0] == 2 && chains.sums[1] == 4);
}

static void an_fma_is_a_sum_only_through_its_summand(void)
{
    struct chains dot =
        CHAINS(LOADS(X, I), FLOATING(FMA, .reads = S | X | H, .writes = S, .marked = S), NEXT_TRIP);
    ASSERT_LONGEST(dot, CHAIN_SUM, FMA);
    struct chains horner =
        CHAINS(LOADS(X, I), FLOATING(FMA, .reads = S | X | H, .writes = S, .marked = X), NEXT_TRIP);
    ASSERT_LONGEST(horner, CHAIN_RECURRENCE, FMA);
    CU_ASSERT_EQUAL(horner.sum_count, 0);
    horner = CHAINS(LOADS(X, I), MULTIPLIES(S, H), ADDS(S, X), NEXT_TRIP);
    ASSERT_LONGEST(horner, CHAIN_RECURRENCE, MULTIPLY + ADD);
    CU_ASSERT_EQUAL(horner.longest.code, 2);
}

static void a_sum_whose_steps_are_used_is_a_recurrence(void)
{
    struct chains prefix = CHAINS(LOADS(X, I), ADDS(S, X), STORES(S, I), NEXT_TRIP);
    ASSERT_LONGEST(prefix, CHAIN_RECURRENCE, ADD);
    struct chains scaled = CHAINS(LOADS(X, I), ADDS(S, X), MULTIPLIES(X, S), STORES(X, I), NEXT_TRIP);
    ASSERT_LONGEST(scaled, CHAIN_RECURRENCE, ADD);
    struct chains copied =
        CHAINS(LOADS(X, I), ADDS(S, X), {.reads = S, .writes = Y}, MULTIPLIES(Y, H), STORES(Y, I), NEXT_TRIP);
    ASSERT_LONGEST(copied, CHAIN_RECURRENCE, ADD);
    struct chains total = CHAINS(LOADS(X, I), ADDS(S, X), STORES(S, P), NEXT_TRIP);
    ASSERT_LONGEST(total, CHAIN_SUM, ADD);
}

static void other_reductions_are_told_apart(void)
{
    struct chains chains = CHAINS(LOADS(X, I), FLOATING(EXTREME, .reads = S | X, .writes = S), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_EXTREME, ADD);
    chains = CHAINS(LOADS(X, I), {.kind = OPERATION_INTEGER, .reads = S | X, .writes = S, .marked = S | X},
                    NEXT_TRIP);
    CU_ASSERT_EQUAL(chains.kinds, 1 << CHAIN_COUNTER | 1 << CHAIN_INTEGER_SUM);
    /* s = x - s */
    chains = CHAINS(LOADS(X, I), FLOATING(ADD, .reads = S | X, .writes = S, .marked = X), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_RECURRENCE, ADD);
}

static void a_hash_is_a_recurrence_of_integers(void)
{
    struct chains chains =
        CHAINS(LOADS(X, I), {.kind = OPERATION_INTEGER, .reads = H | X, .writes = H},
               {.kind = OPERATION_INTEGER_MULTIPLY, .reads = H | Y, .writes = H}, NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_RECURRENCE, (1 + 3) * CYCLE);
}

static void of_two_ways_round_the_longer_counts(void)
{
    /* s = s * h + sqrt(s) */
    struct chains chains =
        CHAINS(FLOATING(ROOT, .reads = S, .writes = X), MULTIPLIES(S, H), ADDS(S, X), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_RECURRENCE, ROOT + ADD);
    CU_ASSERT_DOUBLE_EQUAL(chains.longest.links[OPERATION_ROOT], 1, EXACTLY);
    CU_ASSERT_DOUBLE_EQUAL(chains.longest.links[OPERATION_MULTIPLY], 0, EXACTLY);
    /* x = s * h; s = t; t = x, which comes round in two trips */
    chains = CHAINS(FLOATING(MULTIPLY, .reads = S | H, .writes = X), {.reads = T, .writes = S},
                    {.reads = X, .writes = T}, NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_RECURRENCE, MULTIPLY / 2.0);
}

static void a_list_is_a_chase_and_an_index_array_is_not(void)
{
    struct chains list = CHAINS(LOADS(X, P), ADDS(S, X), LOADS(P, P), LEAVES_ON(P));
    ASSERT_LONGEST(list, CHAIN_CHASE, LOAD);
    CU_ASSERT(chains_have(&list, CHAIN_SUM) && list.ends_on_data);
    struct made_loop gather = {.rows = {LOADS(P, I), LOADS(X, P), LOADS(Y, H), ADDS(S, X), NEXT_TRIP}};
    struct chains chains = chains_of(&gather);
    ASSERT_LONGEST(chains, CHAIN_SUM, ADD);
    CU_ASSERT_FALSE(chains_have(&chains, CHAIN_CHASE));
    CU_ASSERT(gather.operations[0].moves && !gather.operations[0].is_indexed);
    CU_ASSERT(gather.operations[1].is_indexed);
    CU_ASSERT_FALSE(gather.operations[2].moves || gather.operations[2].varies);
}

static void a_chain_through_memory_is_shared_by_its_distance(void)
{
    for (unsigned distance = 1; distance <= 4; distance++) {
        /* a[i] = a[i - distance] * h */
        struct made_loop loop = {.rows = {LOADS(X, I), MULTIPLIES(X, H), STORES(X, I), NEXT_TRIP},
                                 .fed_load = 1,
                                 .forwarding = {.store = 3, .back = distance - 1, .share = 1}};
        struct chains chains = chains_of(&loop);
        ASSERT_LONGEST(chains, CHAIN_RECURRENCE, (double)(FORWARD + MULTIPLY) / distance);
        CU_ASSERT(chains.longest.is_through_memory);
        loop.forwarding.share = 0.01;
        CU_ASSERT_EQUAL(chains_of(&loop).kinds, 1 << CHAIN_COUNTER);
    }
}

static void a_total_in_memory_is_a_sum_and_a_temporary_is_no_chain(void)
{
    struct made_loop total = {.rows = {LOADS(S, P), LOADS(X, I), ADDS(S, X), STORES(S, P), NEXT_TRIP},
                              .fed_load = 1,
                              .forwarding = {.store = 4, .share = 1}};
    struct chains chains = chains_of(&total);
    ASSERT_LONGEST(chains, CHAIN_SUM, FORWARD + ADD);
    struct made_loop spill = {.rows = {LOADS(X, I), STORES(X, P), LOADS(Y, P), STORES(Y, I), NEXT_TRIP},
                              .fed_load = 3,
                              .forwarding = {.store = 2, .share = 1}};
    CU_ASSERT_EQUAL(chains_of(&spill).kinds, 1 << CHAIN_COUNTER);
}

static void a_search_ends_on_its_data(void)
{
    struct made_loop search = {.rows = {LOADS(X, I), LEAVES_ON(X), NEXT_TRIP}, .taken = 3};
    CU_ASSERT(chains_of(&search).ends_on_data);
    /* One turn in a thousand runs is what the end of a window leaves. */
    search.more_runs = 999;
    CU_ASSERT_EQUAL(chains_of(&search).idle_exit, 3);
    struct chains guarded = CHAINS(LOADS(X, I), LEAVES_ON(X), NEXT_TRIP);
    CU_ASSERT_FALSE(guarded.ends_on_data);
    CU_ASSERT_EQUAL(guarded.idle_exit, 3);
    CU_ASSERT(
        CHAINS(LOADS(X, I), LEAVES_ON(X), {.kind = OPERATION_INTEGER, .reads = I, .writes = I, .marked = I})
            .ends_on_data);
    /* A bound that is loaded again in every trip. */
    CU_ASSERT_FALSE(CHAINS(LOADS(X, P), LEAVES_ON(X | I), NEXT_TRIP).ends_on_data);
}

static void a_rare_instruction_is_on_no_chain(void)
{
    struct made_loop loop = {.rows = {LOADS(X, I), ADDS(S, X), DIVIDES(S, H), NEXT_TRIP}, .rare = 3};
    CU_ASSERT_DOUBLE_EQUAL(chains_of(&loop).longest.trip_ns, ADD, DIVIDE / (double)TRIPS);
}

static void a_divisor_is_steady_unless_a_trip_changes_it(void)
{
    struct made_loop loop = {
        .rows = {LOADS(X, I), DIVIDES(X, H), LOADS(Y, I), DIVIDES(X, Y), LOADS(Y, P), MULTIPLIES(Y, H),
                 DIVIDES(X, Y),
                 FLOATING(DIVIDE, .traits = OPERATION_LOADS, .reads = X, .writes = X, .addresses = P),
                 FLOATING(DIVIDE, .traits = OPERATION_LOADS, .reads = X, .writes = X, .addresses = I),
                 ADDS(T, H), DIVIDES(X, T), NEXT_TRIP}};
    chains_of(&loop);
    for (int i = 0; i < 11; i++)
        CU_ASSERT_EQUAL(loop.operations[i].has_steady_divisor, i == 1 || i == 6 || i == 7);
    struct chains chains = CHAINS(LOADS(X, I), ADDS(S, X), DIVIDES(S, H), NEXT_TRIP);
    ASSERT_LONGEST(chains, CHAIN_RECURRENCE, ADD + DIVIDE);
    CU_ASSERT(chains.longest.has_steady_divisor);
}

static void a_chain_restarts_if_the_loop_around_sets_it(void)
{
    struct made_loop loop = {.rows = {LOADS(X, I), MULTIPLIES(S, X), NEXT_TRIP}, .around = {.writes = S}};
    CU_ASSERT(chains_of(&loop).longest.restarts);
    loop.around = (struct operations_row){.writes = I};
    CU_ASSERT_FALSE(chains_of(&loop).longest.restarts);
    loop.around = (struct operations_row)MULTIPLIES(S, H);
    CU_ASSERT_FALSE(chains_of(&loop).longest.restarts);
}

/* A profile may hold any rows. */
static void any_instructions_give_a_chain_no_longer_than_all_of_them(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        int count = g_rand_int_range(random, 1, 16);
        struct made_loop loop = {.fed_load = g_rand_int_range(random, 0, count + 1),
                                 .forwarding = {g_rand_int_range(random, 0, count + 2),
                                                g_rand_int_range(random, 0, NEAR_TRIPS), 1}};
        for (int i = 0; i < count; i++)
            loop.rows[i] =
                (struct operations_row){.kind = g_rand_int_range(random, 0, OPERATION_KINDS + 3),
                                        .traits = g_rand_int(random),
                                        .vector_bytes = g_rand_int(random),
                                        .element_bytes = g_rand_int_range(random, 0, 9),
                                        .reads = g_rand_int_range(random, 0, 256),
                                        .writes = UINT64_C(1) << g_rand_int_range(random, 0, 8) * (i ? 1 : 9),
                                        .addresses = g_rand_int_range(random, 0, 4),
                                        .marked = g_rand_int(random)};
        double trip_ns = chains_of(&loop).longest.trip_ns;
        CU_ASSERT(trip_ns >= 0 && trip_ns <= count * (ROOT + FORWARD));
    }
}

static void a_recurrence_is_linear_unless_it_meets_itself_or_divides_by_itself(void)
{
    struct chain chain = CHAINS(LOADS(X, I), ADDS(S, X), MULTIPLIES(S, H), STORES(S, I), NEXT_TRIP).longest;
    CU_ASSERT(chain.is_linear && chain.stores == 1 && chain.last_code == 3);
    CU_ASSERT(CHAINS(ADDS(S, X), DIVIDES(S, H), STORES(S, I), NEXT_TRIP).longest.is_linear);
    CU_ASSERT_FALSE(CHAINS(LOADS(X, I), DIVIDES(X, S), ADDS(S, X), NEXT_TRIP).longest.is_linear);
    CU_ASSERT_EQUAL(CHAINS(ADDS(S, X), MULTIPLIES(S, H), NEXT_TRIP).longest.stores, 0);
}

static void a_divisor_repeats_until_it_is_replaced(void)
{
    struct made_loop loop = {
        .rows = {LOADS(H, I), DIVIDES(X, H), DIVIDES(Y, H), LOADS(H, I), DIVIDES(T, H), NEXT_TRIP}};
    chains_of(&loop);
    CU_ASSERT(!loop.operations[1].repeats_divisor && loop.operations[2].repeats_divisor &&
              !loop.operations[4].repeats_divisor);
}

CU_TestInfo unit_tests[] = {
    {"independent trips have only their counter", independent_trips_have_only_their_counter},
    {"an ordered sum waits for its addition alone", an_ordered_sum_waits_for_its_addition_alone},
    {"unrolling lengthens a sum unless it has two accumulators",
     unrolling_lengthens_a_sum_unless_it_has_two_accumulators},
    {"an FMA is a sum only through its summand", an_fma_is_a_sum_only_through_its_summand},
    {"a sum whose steps are used is a recurrence", a_sum_whose_steps_are_used_is_a_recurrence},
    {"other reductions are told apart", other_reductions_are_told_apart},
    {"a hash is a recurrence of integers", a_hash_is_a_recurrence_of_integers},
    {"of two ways round the longer counts", of_two_ways_round_the_longer_counts},
    {"a list is a chase and an index array is not", a_list_is_a_chase_and_an_index_array_is_not},
    {"a chain through memory is shared by its distance", a_chain_through_memory_is_shared_by_its_distance},
    {"a total in memory is a sum and a temporary is no chain",
     a_total_in_memory_is_a_sum_and_a_temporary_is_no_chain},
    {"a recurrence is linear unless it meets itself or divides by itself",
     a_recurrence_is_linear_unless_it_meets_itself_or_divides_by_itself},
    {"a divisor repeats until it is replaced", a_divisor_repeats_until_it_is_replaced},
    {"a search ends on its data", a_search_ends_on_its_data},
    {"a rare instruction is on no chain", a_rare_instruction_is_on_no_chain},
    {"a divisor is steady unless a trip changes it", a_divisor_is_steady_unless_a_trip_changes_it},
    {"a chain restarts if the loop around sets it", a_chain_restarts_if_the_loop_around_sets_it},
    {"any instructions give a chain no longer than all of them",
     any_instructions_give_a_chain_no_longer_than_all_of_them},
    CU_TEST_INFO_NULL};
