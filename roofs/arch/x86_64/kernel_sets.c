/* Scalar, SSE, AVX2 and AVX-512, as far as the processor has them. */
#define VECTOR_REGISTER "x"
#include "roofs/arch/kernel_templates.h"

typedef double dp256 __attribute__((vector_size(32)));
typedef float sp256 __attribute__((vector_size(32)));
typedef double dp512 __attribute__((vector_size(64)));
typedef float sp512 __attribute__((vector_size(64)));

#define FOR_FEATURES(features) __attribute__((target(features)))

// clang-format off
COMPUTE_SET(scalar, double, float, , FOR_FEATURES("fma"))
COMPUTE_SET(sse, dp128, sp128, , FOR_FEATURES("fma"))
COMPUTE_SET(avx2, dp256, sp256, FOR_FEATURES("avx"), FOR_FEATURES("fma"))
COMPUTE_SET(avx512, dp512, sp512, FOR_FEATURES("avx512f"), FOR_FEATURES("avx512f,fma"))
MEMORY_SET(sse, dp128, )
MEMORY_SET(avx2, dp256, FOR_FEATURES("avx"))
MEMORY_SET(avx512, dp512, FOR_FEATURES("avx512f"))
// clang-format on

size_t kernels_for_compute(struct compute_kernel kernels[MAX_COMPUTE_KERNELS])
{
    struct compute_kernel *next = kernels;
    bool has_fma = __builtin_cpu_supports("fma");
    LIST_SET(scalar, 1, has_fma);
    LIST_SET(sse, 2, has_fma);
    if (__builtin_cpu_supports("avx"))
        LIST_SET(avx2, 4, has_fma);
    if (__builtin_cpu_supports("avx512f"))
        LIST_SET(avx512, 8, has_fma);
    return next - kernels;
}

const struct memory_kernel *kernels_for_memory(void)
{
    return __builtin_cpu_supports("avx512f") ? memory_avx512
           : __builtin_cpu_supports("avx")   ? memory_avx2
                                             : memory_sse;
}

void kernels_relax(void)
{
    __builtin_ia32_pause();
}
