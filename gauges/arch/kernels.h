/* The loops that are timed for roofs and prices, for each instruction set that the processor has. One of the
 * folders beside this file implements it. */
#pragma once

#include "platform/price_list.h"

#include <stddef.h>
#include <stdint.h>

/* Memory kernels take a multiple of this. */
#define KERNEL_BLOCK_BYTES 4096

enum compute_kind {
    COMPUTE_PLAIN, /* multiplications and additions */
    COMPUTE_FUSED,
    COMPUTE_DIVIDE
};

struct compute_kernel {
    const char *name; /* its row in the platform file: "dp_avx2_fma" */
    bool is_single, is_vector;
    enum compute_kind kind;
    double flops_per_repeat;
    void (*run)(long repeats);
};

struct memory_kernel {
    bool writes;
    double traffic; /* bytes read and written for each byte of the buffer */
    void (*run)(void *buffer, size_t bytes, long repeats);
};

#define MAX_COMPUTE_KERNELS 24
#define MEMORY_KERNELS 4

/* Returns how many there are. */
size_t kernels_for_compute(struct compute_kernel kernels[MAX_COMPUTE_KERNELS]);

/* MEMORY_KERNELS of them, with the widest vectors. */
const struct memory_kernel *kernels_for_memory(void);

struct core_kernel {
    void (*run)(long repeats); /* NULL if the processor lacks the operation */
    double operations_per_repeat;
};

/* Takes `count` lines, a multiple of 8, at these offsets from `window`. All their bytes are KERNEL_FILL. */
typedef void (*scatter_kernel)(const char *window, const uint32_t *offsets, size_t count);
#define KERNEL_FILL 1

/* None uses vectors over 32 bytes, which may lower the clock of a core that a program is running on. */
struct price_kernels {
    /* That of a root's latency includes a multiplication. */
    struct core_kernel core[PRICE_COUNT];
    void (*read)(void *buffer, size_t bytes, long repeats); /* in four streams */
    void (*change)(void *buffer, size_t bytes, long repeats);
    scatter_kernel gather, chase; /* independent loads, and each waiting for the one before */
    /* Takes the lines out of all caches; NULL if the processor has no quick way. */
    void (*flush)(void *buffer, size_t bytes);
};

struct price_kernels kernels_for_prices(void);

/* The widest vectors that the processor has; 0 if unknown. */
unsigned kernels_vector_bytes(void);

/* For a thread that spins: leaves the core to its other hardware thread. */
void kernels_relax(void);
