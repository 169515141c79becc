/* The kernels for prices, in the manner of kernel_templates.h. */
#pragma once

#include "gauges/arch/kernel_templates.h"

#include <float.h>

#define KEEP_INTEGER(value) __asm__ volatile("" : "+r"(value))
#define USE_INTEGER(value) __asm__ volatile("" : : "r"(value))

/* Operands with many digits, since some dividers finish early on others. */
#define SOME_DOUBLE 1.2345678901234567
#define SOME_DIVIDEND 1234567890123U
#define SOME_DIVISOR 987653U

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWELVE(step) step step step step step step step step step step step step
/* Like a compute kernel, it takes CHAINS * ROUNDS steps in each repeat. */
#define STEP_KERNEL(name, attributes, start, step)                \
    attributes static void name(long repeats)                     \
    {                                                             \
        start                                                     \
        for (long repeat = 0; repeat < repeats; repeat++) {       \
            TWELVE(step) TWELVE(step) TWELVE(step) TWELVE(step)   \
        }                                                         \
    }
#define CORE_KERNEL(run, operations_per_step) ((struct core_kernel){run, CHAINS * ROUNDS * (operations_per_step)})

#define DOUBLES double factor = 1, term = SOME_DOUBLE / 7, value = SOME_DOUBLE; KEEP(factor); KEEP(term); KEEP(value);
#define INTEGERS uint64_t dividend = SOME_DIVIDEND, value = SOME_DIVISOR; KEEP_INTEGER(dividend); KEEP_INTEGER(value);
#define WORDS _Alignas(64) volatile uint64_t words[8] = {0};
#define LATENCY_KERNEL(name, attributes, operation) STEP_KERNEL(name, attributes, DOUBLES, operation(value))

/* The multiplication keeps the value from settling at 1. */
#define ROOT(chain) chain = __builtin_sqrt(chain); KEEP(chain); chain *= term; KEEP(chain);
#define FORWARD(chain) { volatile double cell = chain; chain = cell; KEEP(chain); }
#define ON_COPY(operation) { double copy = value; KEEP(copy); copy = operation; USE(copy); }

LATENCY_KERNEL(add_latency, , ADD)
LATENCY_KERNEL(multiply_latency, , MULTIPLY)
LATENCY_KERNEL(divide_latency, , DIVIDE)
LATENCY_KERNEL(root_latency, , ROOT)
LATENCY_KERNEL(forward_latency, , FORWARD)
/* Some processors add constants in no time. */
STEP_KERNEL(cycle_latency, , INTEGERS, value += dividend; KEEP_INTEGER(value);)
STEP_KERNEL(integer_divide_latency, , INTEGERS, value = dividend / value; KEEP_INTEGER(value);)
/* Some processors see through a load of what was just stored, so the ring is constant. */
static const void *const ring[7] = {ring + 3, ring + 6, ring + 5, ring + 1, ring, ring + 4, ring + 2};
STEP_KERNEL(load_latency, , const void *at = ring;, KEEP_INTEGER(at); at = *(const void *const volatile *)at;)

STEP_KERNEL(many_roots, , DOUBLES, ON_COPY(__builtin_sqrt(copy)))
STEP_KERNEL(many_subnormals, , DOUBLES value = DBL_MIN / 3;, ON_COPY(copy * term))
STEP_KERNEL(many_integer_divides, , INTEGERS, KEEP_INTEGER(value); USE_INTEGER(dividend / value);)
STEP_KERNEL(many_atomics, , WORDS, __atomic_fetch_add(words, 1, __ATOMIC_SEQ_CST);)
STEP_KERNEL(many_loads, , _Alignas(64) volatile double cells[2] = {0};, USE(cells[0]); USE(cells[1]);)
/* To different lines, as for different arrays: some processors merge neighbouring stores. */
STEP_KERNEL(many_stores, , _Alignas(64) volatile double cells[16] = {0}; DOUBLES USE(cells[0]);, cells[0] = value; cells[8] = value;)

/* Two operations on doubles, two loads, a store and three on integers. */
#define MIX_INSTRUCTIONS 8
#define MIX_EVEN(chain) MULTIPLY(chain) USE(cells[0]); first += step; KEEP_INTEGER(first); second ^= step; KEEP_INTEGER(second);
#define MIX_ODD(chain) ADD(chain) USE(cells[1]); third += step; KEEP_INTEGER(third); cells[4] = term;
static void many_instructions(long repeats)
{
    _Alignas(64) volatile double cells[8] = {0};
    uint64_t first = 0, second = 0, third = 0, step = 1;
    double factor = 1, term = SOME_DOUBLE;
    KEEP_INTEGER(step); KEEP(factor); KEEP(term);
    EACH_CHAIN(START, START)
    for (long repeat = 0; repeat < repeats; repeat++) {
        EACH_CHAIN(MIX_EVEN, MIX_ODD) EACH_CHAIN(MIX_EVEN, MIX_ODD)
        EACH_CHAIN(MIX_EVEN, MIX_ODD) EACH_CHAIN(MIX_EVEN, MIX_ODD)
    }
}

#define UPDATE_STREAMS(i) UPDATE((i) / 2 * part + (i) % 2)
#define CHANGE_KERNEL(name, type, attributes) MEMORY_KERNEL(name, type, attributes, 4, 2, UPDATE_STREAMS)

#define GATHER(i) USE_INTEGER(*(const volatile uint64_t *)(window + offsets[done + (i)]));
static void gather_lines(const char *window, const uint32_t *offsets, size_t count)
{
    for (size_t done = 0; done < count; done += 8) {
        EIGHT(GATHER)
    }
}
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

/* The byte that is loaded is known, but not to the processor. */
static void chase_lines(const char *window, const uint32_t *offsets, size_t count)
{
    size_t loaded = KERNEL_FILL;
    for (size_t done = 0; done < count; done++) {
        const volatile unsigned char *line = (const unsigned char *)window + offsets[done];
        KEEP_INTEGER(line);
        loaded = line[loaded];
    }
}

/* Those that are the same for every instruction set, and two of its scalar compute kernels. */
static inline struct price_kernels plain_price_kernels(void (*arithmetic)(long), void (*divide)(long))
{
    return (struct price_kernels){
        .core = {[PRICE_INSTRUCTION] = CORE_KERNEL(many_instructions, MIX_INSTRUCTIONS / 2.0),
                 [PRICE_LOAD] = CORE_KERNEL(many_loads, 2),
                 [PRICE_STORE] = CORE_KERNEL(many_stores, 2),
                 [PRICE_ARITHMETIC] = CORE_KERNEL(arithmetic, 1),
                 [PRICE_DIVIDE] = CORE_KERNEL(divide, 1),
                 [PRICE_ROOT] = CORE_KERNEL(many_roots, 1),
                 [PRICE_INTEGER_DIVIDE] = CORE_KERNEL(many_integer_divides, 1),
                 [PRICE_ATOMIC] = CORE_KERNEL(many_atomics, 1),
                 [PRICE_SUBNORMAL] = CORE_KERNEL(many_subnormals, 1),
                 [PRICE_CYCLE] = CORE_KERNEL(cycle_latency, 1),
                 [PRICE_ADD_LATENCY] = CORE_KERNEL(add_latency, 1),
                 [PRICE_MULTIPLY_LATENCY] = CORE_KERNEL(multiply_latency, 1),
                 [PRICE_DIVIDE_LATENCY] = CORE_KERNEL(divide_latency, 1),
                 [PRICE_ROOT_LATENCY] = CORE_KERNEL(root_latency, 1),
                 [PRICE_INTEGER_DIVIDE_LATENCY] = CORE_KERNEL(integer_divide_latency, 1),
                 [PRICE_LOAD_LATENCY] = CORE_KERNEL(load_latency, 1),
                 [PRICE_FORWARD_LATENCY] = CORE_KERNEL(forward_latency, 1)},
        .gather = gather_lines,
        .chase = chase_lines};
}
