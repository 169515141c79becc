/* Where a walk starts outside a signal handler. */
#pragma once

#include "libcollect/arch/registers.h"

/* The registers of the function that this is inlined in, as far as unwinding needs them. */
static inline __attribute__((always_inline)) void unwind_capture(struct registers *registers)
{
#ifdef __x86_64__
    uintptr_t *general = registers->general;
    __asm__ volatile("mov %%rbx, %0; mov %%rbp, %1; mov %%rsp, %2; mov %%r12, %3; mov %%r13, %4\n"
                     "mov %%r14, %5; mov %%r15, %6; lea 0(%%rip), %7"
                     : "=m"(general[3]), "=m"(general[6]), "=m"(general[7]), "=m"(general[12]),
                       "=m"(general[13]), "=m"(general[14]), "=m"(general[15]), "=a"(registers->pc));
#else
    __asm__ volatile("str x19, [%1, 152]; stp x20, x21, [%1, 160]; stp x22, x23, [%1, 176]\n"
                     "stp x24, x25, [%1, 192]; stp x26, x27, [%1, 208]; stp x28, x29, [%1, 224]\n"
                     "mov %0, sp; stp x30, %0, [%1, 240]; adr %0, ."
                     : "=&r"(registers->pc)
                     : "r"(registers->general)
                     : "memory");
#endif
}
