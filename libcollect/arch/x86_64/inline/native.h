/* x86-64, to the contract in arch/processor.h. */
#pragma once

#include <stdint.h>

#define REGISTER_COUNT 16
#define REGISTER_SP 7
#define REGISTER_FP 6
#define REGISTER_ARGUMENTS 5, 4, 1 /* RDI, RSI, RDX */
#define RETURN_ADDRESS_MASK UINT64_MAX
#define CALLS_PUSH_RETURN_ADDRESS true
#define SMALLEST_PAGE_BYTES 4096UL
#define DETOUR_JUMP_BYTES 5
#define SEQUENCE_SIGNATURE 0x53053053U
#define FIRST_LIBC_VERSION "GLIBC_2.2.5"
#define CONDITION_VERSION "GLIBC_2.3.2"
#define SPLICE_VERSION "GLIBC_2.5"
#define FALLOCATE_VERSION "GLIBC_2.10"
#define PATIENT_KERNEL 509

/* The newer models count bits in one instruction. */
#ifdef __clang__
#define FOR_EACH_CPU
#else
#define FOR_EACH_CPU __attribute__((target_clones("avx2", "default")))
#endif

#define DEFAULT_MXCSR 0x1f80

static inline long processor_call_kernel(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static inline uint64_t processor_time_stamp(void)
{
    return __builtin_ia32_rdtsc();
}

static inline __attribute__((always_inline)) void processor_capture(uintptr_t *general, uintptr_t *pc)
{
    __asm__ volatile("mov %%rbx, %0; mov %%rbp, %1; mov %%rsp, %2; mov %%r12, %3; mov %%r13, %4\n"
                     "mov %%r14, %5; mov %%r15, %6; lea 0(%%rip), %7"
                     : "=m"(general[3]), "=m"(general[6]), "=m"(general[7]), "=m"(general[12]),
                       "=m"(general[13]), "=m"(general[14]), "=m"(general[15]), "=a"(*pc));
}

static inline void processor_allow_misalignment(void)
{
    const uint64_t alignment_check = 1U << 18, flags = __builtin_ia32_readeflags_u64();
    if (flags & alignment_check)
        __builtin_ia32_writeeflags_u64(flags & ~alignment_check);
}
