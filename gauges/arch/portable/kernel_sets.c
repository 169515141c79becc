/* Scalar and 128-bit kernels, for any processor without kernels of its own. Its local.mk names the constraint
 * for a vector register; without that, the file builds on x86-64 for the tests. */
#ifndef VECTOR_REGISTER
#define VECTOR_REGISTER "x"
#endif
#include "gauges/arch/price_templates.h"

// clang-format off
COMPUTE_SET(scalar, double, float, , )
COMPUTE_SET(simd, dp128, sp128, , )
MEMORY_SET(simd, dp128, )
CHANGE_KERNEL(change_simd, dp128, )
LATENCY_KERNEL(fma_latency, , FUSED)
// clang-format on

size_t kernels_for_compute(struct compute_kernel kernels[MAX_COMPUTE_KERNELS])
{
    struct compute_kernel *next = kernels;
    LIST_SET(scalar, 1, true);
    LIST_SET(simd, 2, true);
    return next - kernels;
}

const struct memory_kernel *kernels_for_memory(void)
{
    return memory_simd;
}

struct price_kernels kernels_for_prices(void)
{
    struct price_kernels kernels = plain_price_kernels(dp_scalar, dp_scalar_divide);
    kernels.core[PRICE_VECTOR_DIVIDE] = CORE_KERNEL(dp_simd_divide, 2);
    kernels.core[PRICE_FMA_LATENCY] = CORE_KERNEL(fma_latency, 1);
    kernels.read = streams_simd;
    kernels.change = change_simd;
    return kernels;
}

/* It may have wider ones than these kernels use. */
unsigned kernels_vector_bytes(void)
{
    return 0;
}

void kernels_relax(void)
{
}
