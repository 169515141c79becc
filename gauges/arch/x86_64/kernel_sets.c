/* Scalar, SSE, AVX2 and AVX-512, as far as the processor has them. */
#define VECTOR_REGISTER "x"
#include "gauges/arch/price_templates.h"
#include "profile/tables/constants.h"

#include <cpuid.h>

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
CHANGE_KERNEL(change_sse, dp128, )
CHANGE_KERNEL(change_avx2, dp256, FOR_FEATURES("avx"))
LATENCY_KERNEL(fma_latency, FOR_FEATURES("fma"), FUSED)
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

FOR_FEATURES("clflushopt") static void flush_lines(void *buffer, size_t bytes)
{
    for (size_t at = 0; at < bytes; at += LINE_BYTES)
        __builtin_ia32_clflushopt((char *)buffer + at);
    __builtin_ia32_mfence();
}

/* Plain clflush waits for each line in turn. */
static bool has_quick_flush(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx & bit_CLFLUSHOPT;
}

struct price_kernels kernels_for_prices(void)
{
    bool has_avx = __builtin_cpu_supports("avx");
    struct price_kernels kernels = plain_price_kernels(dp_scalar, dp_scalar_divide);
    kernels.core[PRICE_VECTOR_DIVIDE] =
        has_avx ? CORE_KERNEL(dp_avx2_divide, 4) : CORE_KERNEL(dp_sse_divide, 2);
    if (__builtin_cpu_supports("fma"))
        kernels.core[PRICE_FMA_LATENCY] = CORE_KERNEL(fma_latency, 1);
    kernels.read = has_avx ? streams_avx2 : streams_sse;
    kernels.change = has_avx ? change_avx2 : change_sse;
    kernels.flush = has_quick_flush() ? flush_lines : NULL;
    return kernels;
}

unsigned kernels_vector_bytes(void)
{
    return __builtin_cpu_supports("avx512f") ? sizeof(dp512)
           : __builtin_cpu_supports("avx")   ? sizeof(dp256)
                                             : sizeof(dp128);
}

void kernels_relax(void)
{
    __builtin_ia32_pause();
}
