/* Each kernel is written once over the compiler's vector types. Empty assembly statements pin every value to
 * a register of its own, so that the compiler can neither drop, merge nor widen the operations.
 * The including file defines VECTOR_REGISTER as the constraint for such a register. */
#pragma once

#include "gauges/arch/kernels.h"

/* The results must not depend on the flags that spot was built with. */
#ifndef __clang__
#pragma GCC optimize("O2", "fp-contract=fast")
#endif

#define KEEP(value) __asm__ volatile("" : "+" VECTOR_REGISTER(value))
#define USE(value) __asm__ volatile("" : : VECTOR_REGISTER(value))

typedef double dp128 __attribute__((vector_size(16)));
typedef float sp128 __attribute__((vector_size(16)));

/* Twelve independent chains fill four pipes of latency 3 or two of latency 6, and fit sixteen registers. */
#define CHAINS 12
#define ROUNDS 4

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses)
/* In pairs: Zen 4 leaves a sixth of its slots empty if multiplications and additions alternate. */
#define EACH_CHAIN(even, odd) \
    even(c0) even(c2) odd(c1) odd(c3) even(c4) even(c6) odd(c5) odd(c7) even(c8) even(c10) odd(c9) odd(c11)
#define START(chain) __typeof__(factor) chain = factor; KEEP(chain);
#define MULTIPLY(chain) chain *= factor; KEEP(chain);
#define ADD(chain) chain += term; KEEP(chain);
#define FUSED(chain) chain = chain * factor + term; KEEP(chain);
/* Some dividers finish early on a power of two. */
#define DIVIDE(chain) chain = term / chain; KEEP(chain);

#define COMPUTE_KERNEL(name, type, attributes, even, odd)   \
    attributes static void name(long repeats)               \
    {                                                       \
        type factor = (type){0} + 1, term = factor / 1000;  \
        KEEP(factor); KEEP(term);                           \
        EACH_CHAIN(START, START)                            \
        for (long repeat = 0; repeat < repeats; repeat++) { \
            EACH_CHAIN(even, odd) EACH_CHAIN(even, odd)     \
            EACH_CHAIN(even, odd) EACH_CHAIN(even, odd)     \
        }                                                   \
    }
#define COMPUTE_SET(set, double_type, single_type, attributes, fma_attributes) \
    COMPUTE_KERNEL(dp_##set, double_type, attributes, MULTIPLY, ADD)           \
    COMPUTE_KERNEL(sp_##set, single_type, attributes, MULTIPLY, ADD)           \
    COMPUTE_KERNEL(dp_##set##_divide, double_type, attributes, DIVIDE, DIVIDE) \
    COMPUTE_KERNEL(sp_##set##_divide, single_type, attributes, DIVIDE, DIVIDE) \
    COMPUTE_KERNEL(dp_##set##_fma, double_type, fma_attributes, FUSED, FUSED)  \
    COMPUTE_KERNEL(sp_##set##_fma, single_type, fma_attributes, FUSED, FUSED)

#define EIGHT(each) each(0) each(1) each(2) each(3) each(4) each(5) each(6) each(7)
#define LOAD(i) USE(at[i]);
#define LOAD_STREAMS(i) USE(at[(i) / 2 * part + (i) % 2]);
#define UPDATE(i) { __typeof__(*at) value = at[i]; KEEP(value); at[i] = value; }
#define LOAD_AND_UPDATE(i) USE(at[part + (i)]); UPDATE(i)

/* Walks the first of `parts` equal parts of the buffer, `step` vectors at a time. */
#define MEMORY_KERNEL(name, type, attributes, parts, step, each)               \
    attributes static void name(void *buffer, size_t bytes, long repeats)      \
    {                                                                          \
        size_t part = bytes / sizeof(type) / (parts);                          \
        for (long repeat = 0; repeat < repeats; repeat++)                      \
            for (type *at = buffer, *end = at + part; at != end; at += step) { \
                EIGHT(each)                                                    \
                __asm__ volatile("" : : : "memory");                           \
            }                                                                  \
    }
#define MEMORY_SET(set, type, attributes)                               \
    MEMORY_KERNEL(load_##set, type, attributes, 1, 8, LOAD)             \
    MEMORY_KERNEL(streams_##set, type, attributes, 4, 2, LOAD_STREAMS)  \
    MEMORY_KERNEL(update_##set, type, attributes, 1, 8, UPDATE)         \
    MEMORY_KERNEL(mixed_##set, type, attributes, 2, 8, LOAD_AND_UPDATE) \
    static const struct memory_kernel memory_##set[MEMORY_KERNELS] = {  \
        {false, 1, load_##set}, {false, 1, streams_##set}, {true, 2, update_##set}, {true, 1.5, mixed_##set}};

#define LIST_PAIR(name, lanes, kind)                                       \
    (next = list_kernel(next, "dp_" #name, dp_##name, false, lanes, kind), \
     next = list_kernel(next, "sp_" #name, sp_##name, true, lanes, kind))
#define LIST_SET(set, lanes, has_fma)                     \
    do {                                                  \
        LIST_PAIR(set, lanes, COMPUTE_PLAIN);           \
        LIST_PAIR(set##_divide, lanes, COMPUTE_DIVIDE); \
        if (has_fma)                                      \
            LIST_PAIR(set##_fma, lanes, COMPUTE_FUSED); \
    } while (0)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on

/* `double_lanes` is the width in doubles, whatever the precision. */
static inline struct compute_kernel *list_kernel(struct compute_kernel *kernel, const char *name,
                                                 void (*run)(long), bool is_single, int double_lanes,
                                                 enum compute_kind kind)
{
    bool is_vector = double_lanes > 1;
    int lanes = is_single && is_vector ? 2 * double_lanes : double_lanes;
    int flops = lanes * (kind == COMPUTE_FUSED ? 2 : 1);
    *kernel = (struct compute_kernel){name, is_single, is_vector, kind, CHAINS * ROUNDS * flops, run};
    return kernel + 1;
}
