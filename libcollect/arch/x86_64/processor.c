#include "libcollect/arch/processor.h"

#include <cpuid.h>

#define POWER_MANAGEMENT_LEAF 0x80000007
#define INVARIANT_TSC (1U << 8)

struct time_stamp_source processor_time_stamp_source(void)
{
    unsigned unused, features = 0;
    __get_cpuid(POWER_MANAGEMENT_LEAF, &unused, &unused, &unused, &features);
    return (struct time_stamp_source){"tsc", features & INVARIANT_TSC};
}

uint64_t processor_hold_floating_point(void)
{
    uint64_t held = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
    return held;
}

void processor_release_floating_point(uint64_t held)
{
    __builtin_ia32_ldmxcsr(held);
}
