/* AArch64, to the contract in arch/processor.h. */
#pragma once

#include <stdint.h>

#define REGISTER_COUNT 32
#define REGISTER_SP 31
#define REGISTER_FP 29
#define REGISTER_ARGUMENTS 0, 1, 2
#define RETURN_ADDRESS_MASK ((UINT64_C(1) << 48) - 1) /* the upper bits may hold its signature */
#define CALLS_PUSH_RETURN_ADDRESS false
#define SMALLEST_PAGE_BYTES 4096UL
#define DETOUR_JUMP_BYTES 4
#define SEQUENCE_SIGNATURE 0xd428bc00U
#define FIRST_LIBC_VERSION "GLIBC_2.17"
#define CONDITION_VERSION FIRST_LIBC_VERSION
#define SPLICE_VERSION FIRST_LIBC_VERSION
#define FALLOCATE_VERSION FIRST_LIBC_VERSION
#define PATIENT_KERNEL 516
#define FOR_EACH_CPU

static inline long processor_call_kernel(long number, long a, long b, long c, long d, long e, long f)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
}

/* Not supported: it has no source. */
static inline uint64_t processor_time_stamp(void)
{
    return 0;
}

static inline __attribute__((always_inline)) void processor_capture(uintptr_t *general, uintptr_t *pc)
{
    __asm__ volatile("str x19, [%1, 152]; stp x20, x21, [%1, 160]; stp x22, x23, [%1, 176]\n"
                     "stp x24, x25, [%1, 192]; stp x26, x27, [%1, 208]; stp x28, x29, [%1, 224]\n"
                     "mov %0, sp; stp x30, %0, [%1, 240]; adr %0, ."
                     : "=&r"(*pc)
                     : "r"(general)
                     : "memory");
}

/* A program cannot ask for such checks. */
static inline void processor_allow_misalignment(void)
{
}
