/* The loops that spot-roofs times, for each instruction set that the processor has. One of the folders
 * beside this file implements it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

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

/* For a thread that spins: leaves the core to its other hardware thread. */
void kernels_relax(void);
