/* Estimates and their errors against a simulated program, whose counts and slowdowns are known. */
#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/counts/estimates.h"
#include "libcollect/paths/paths.h"
#include "libcollect/unwind/eh_frame.h"
#include "libcollect/unwind/unwind.h"
#include "tests/lib/unit.h"

#include <glib.h>
#include <math.h>

#define TICK_NS 4e6
#define TICKS 2500
#define TICKS_PER_EPOCH 250
#define DENSITY 0.15
#define FUNCTION 0x1000
#define PHASES 2
#define INNER_RETURNS 150000 /* so that the model expects some slowdown, but far too little */

/* The program takes turns between two loops, of one block each. */
struct phase {
    double length_ns, trip_ns;
    double slowdown; /* in windows */
    uint16_t cost_ps;
};

/* What its one frame holds. */
enum word {
    WORD_NONE,
    WORD_TRIPS,
    WORD_INNER_TRIPS, /* of a loop that begins anew after 16 */
    WORD_CLOCK
};

struct outcome {
    double truth[PHASES], estimate[PHASES], scatter[PHASES], doubt[PHASES];
};

static _Alignas(SMALLEST_PAGE_BYTES) uint32_t stack[64];

void *memory_map_spare(size_t bytes, const void *owner)
{
    (void)owner;
    return g_malloc0(bytes);
}

const struct module *modules_find_known(uintptr_t address)
{
    static const struct module program;
    return address == FUNCTION ? &program : NULL;
}

bool eh_frame_find(const struct module *module, uintptr_t pc, struct frame_description *description)
{
    *description = (struct frame_description){.start = pc, .code_bytes = PHASES};
    return module;
}

void paths_visit_frames(struct thread *thread, const struct registers *registers, unsigned most,
                        frame_visitor *visit, void *data)
{
    (void)thread, (void)registers, (void)most;
    visit(data, &(struct stack_frame){.address = FUNCTION, .registers[REGISTER_SP] = (uintptr_t)stack},
          &(struct stack_frame){.registers[REGISTER_SP] = (uintptr_t)(stack + G_N_ELEMENTS(stack))});
}

struct simulation {
    const struct phase *phases;
    GRand *random;
    int phase;
    double left_ns; /* of the phase, natively */
    double trips[PHASES];
    struct counters counters[PHASES];
};

static void run_tick(struct simulation *program, bool is_counted)
{
    for (double tick_ns = TICK_NS; tick_ns > 1;) {
        const struct phase *phase = &program->phases[program->phase];
        double slowdown = is_counted ? phase->slowdown : 1,
               native_ns = MIN(tick_ns / slowdown, program->left_ns);
        double *trips = &program->trips[program->phase], before = floor(*trips);
        *trips += native_ns / phase->trip_ns;
        program->counters[program->phase].entries += is_counted ? (uint64_t)(floor(*trips) - before) : 0;
        tick_ns -= native_ns * slowdown;
        program->left_ns -= native_ns;
        if (program->left_ns <= 0) {
            program->phase = (program->phase + 1) % PHASES;
            program->left_ns =
                program->phases[program->phase].length_ns * g_rand_double_range(program->random, 0.9, 1.1);
        }
    }
}

static void end_epoch(struct outcome *outcome, struct count_estimator *estimator,
                      struct block_estimate *estimates)
{
    double inside_ns = estimator->weight_ns;
    struct extension extension =
        estimates_extend(estimator, inside_ns, TICKS_PER_EPOCH * TICK_NS - inside_ns, 0);
    estimator->weight_ns = 0;
    for (int i = 0; i < PHASES; i++) {
        struct guess guess = estimates_take_guess(&estimates[i].repeats, extension);
        outcome->estimate[i] += guess.amount;
        outcome->scatter[i] = hypot(outcome->scatter[i], guess.scatter);
        outcome->doubt[i] += guess.doubt;
    }
}

static struct outcome simulate(const struct phase *phases, enum word word, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree struct pace *pace = pace_create(NULL);
    struct simulation program = {.phases = phases, .random = random, .left_ns = phases[0].length_ns};
    struct code_block list[PHASES];
    struct block_estimate estimates[PHASES] = {0};
    for (int i = 0; i < PHASES; i++)
        list[i] = (struct code_block){.pc = FUNCTION + i, .copies = 1, .cost_ps = phases[i].cost_ps};
    struct blocks blocks = {
        .list = list, .counters = program.counters, .estimates = estimates, .count = PHASES};
    struct count_estimator estimator = {0};
    struct outcome outcome = {0};
    for (int tick = 1; tick <= TICKS; tick++) {
        bool is_counted = g_rand_double(random) < DENSITY;
        run_tick(&program, is_counted);
        stack[5] = word == WORD_TRIPS         ? (uint32_t)(uint64_t)program.trips[0]
                   : word == WORD_INNER_TRIPS ? (uint32_t)((uint64_t)program.trips[0] % 16)
                   : word == WORD_CLOCK       ? (uint32_t)(tick * 4000 + g_rand_int_range(random, 0, 9))
                                              : 0;
        struct window window = {
            .work_ns = TICK_NS,
            .returns = word == WORD_INNER_TRIPS ? INNER_RETURNS : 0,
            .readings = pace_read(pace, NULL, NULL, is_counted ? PACE_COUNTED : PACE_NATIVE, TICK_NS)};
        if (is_counted)
            estimates_add_window(&estimator, &blocks, &window);
        if (tick % TICKS_PER_EPOCH == 0)
            end_epoch(&outcome, &estimator, estimates);
    }
    for (int i = 0; i < PHASES; i++) {
        outcome.truth[i] = program.trips[i];
        outcome.estimate[i] += (double)program.counters[i].entries;
    }
    return outcome;
}

static void test_measured_cost(void)
{
    for (int power = 1; power <= 6; power++) {
        struct outcome outcome =
            simulate((struct phase[]){{1e12, 0.93 * pow(10, power), 2.5, 0}, {.trip_ns = 1}}, WORD_TRIPS, 1);
        /* The slowest loop makes only a few trips in a window, and part of a trip is not counted. */
        CU_ASSERT_DOUBLE_EQUAL(outcome.estimate[0] / outcome.truth[0], 1, 0.03);
    }
}

static void test_inner_counter(void)
{
    struct outcome outcome =
        simulate((struct phase[]){{1e12, 5.3e5, 4, 0}, {.trip_ns = 1}}, WORD_INNER_TRIPS, 3);
    /* Twice that, since only the windows in which the counter does not start again measure anything. */
    CU_ASSERT_DOUBLE_EQUAL(outcome.estimate[0] / outcome.truth[0], 1, 0.06);
}

static void test_modelled_cost(void)
{
    for (enum word word = WORD_NONE; word <= WORD_CLOCK; word += WORD_CLOCK) {
        struct outcome outcome = simulate((struct phase[]){{1e12, 2, 2, 3000}, {.trip_ns = 1}}, word, 2);
        /* The model's cost is too low by design. The margin tells that bias from the 1 of a measured cost. */
        CU_ASSERT_DOUBLE_EQUAL(outcome.estimate[0] / outcome.truth[0], 0.88, 0.02);
        CU_ASSERT(outcome.truth[0] - outcome.estimate[0] < 2 * outcome.doubt[0]);
    }
}

/* The model is right for both loops, but only the second is slowed. */
static void test_phases_and_scatter(void)
{
    const int runs = 200;
    double mean[PHASES] = {0}, squares = 0;
    for (int run = 0; run < runs; run++) {
        struct outcome outcome =
            simulate((struct phase[]){{5e7, 1, 1, 0}, {2e8, 2, 2, 4000}}, WORD_NONE, run);
        for (int i = 0; i < PHASES; i++)
            mean[i] += outcome.estimate[i] / outcome.truth[i] / runs;
        squares += pow((outcome.estimate[0] - outcome.truth[0]) / outcome.scatter[0], 2) / runs;
    }
    /* The means of 200 runs still scatter by a percent, and their deviation by 5 %. */
    for (int i = 0; i < PHASES; i++)
        CU_ASSERT_DOUBLE_EQUAL(mean[i], 1, 0.03);
    CU_ASSERT_DOUBLE_EQUAL(sqrt(squares), 1, 0.25);
}

CU_TestInfo unit_tests[] = {
    {"a loop's own counter measures a cost that the model misses", test_measured_cost},
    {"so does one that starts again every other tick", test_inner_counter},
    {"without one, or with a clock in its place, the model's error is in doubt", test_modelled_cost},
    {"a slowed phase biases no other, and the scatter is that of repeated runs", test_phases_and_scatter},
    CU_TEST_INFO_NULL};
