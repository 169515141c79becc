/* Scalar and 128-bit kernels, for any processor without kernels of its own. Its local.mk names the constraint
 * for a vector register; without that, the file builds on x86-64 for the tests. */
#ifndef VECTOR_REGISTER
#define VECTOR_REGISTER "x"
#endif
#include "roofs/arch/kernel_templates.h"

// clang-format off
COMPUTE_SET(scalar, double, float, , )
COMPUTE_SET(simd, dp128, sp128, , )
MEMORY_SET(simd, dp128, )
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

void kernels_relax(void)
{
}
