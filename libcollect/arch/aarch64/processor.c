#include "libcollect/arch/processor.h"

/* Not supported, so the kernel's clock is read. */
struct time_stamp_source processor_time_stamp_source(void)
{
    return (struct time_stamp_source){0};
}

uint64_t processor_hold_floating_point(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, xzr" : "=r"(control), "=r"(status));
    return control << 32 | status;
}

void processor_release_floating_point(uint64_t held)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(held >> 32), "r"(held & UINT32_MAX));
}
