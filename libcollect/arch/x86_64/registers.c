#include "libcollect/arch/registers.h"

#include <errno.h>

void registers_from_context(struct registers *registers, const ucontext_t *context)
{
#ifdef __x86_64__
    static const int places[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                               REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                               REG_R12, REG_R13, REG_R14, REG_R15};
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers->general[i] = context->uc_mcontext.gregs[places[i]];
    registers->pc = context->uc_mcontext.gregs[REG_RIP];
#else
    for (int i = 0; i < REGISTER_SP; i++)
        registers->general[i] = context->uc_mcontext.regs[i];
    registers->general[REGISTER_SP] = context->uc_mcontext.sp;
    registers->pc = context->uc_mcontext.pc;
#endif
}

bool registers_show_call(const ucontext_t *context)
{
#ifdef __x86_64__
    /* A system call leaves its return address in RCX. */
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
#else
    /* The instruction before is read only where it shares a page with this one. */
    const uint32_t svc = 0xd4000001;
    uintptr_t pc = context->uc_mcontext.pc;
    return pc % 4096 && ((const uint32_t *)pc)[-1] == svc;
#endif
}

bool registers_show_broken_call(const ucontext_t *context)
{
#ifdef __x86_64__
    return context->uc_mcontext.gregs[REG_RAX] == -EINTR && registers_show_call(context);
#else
    return (long)context->uc_mcontext.regs[0] == -EINTR && registers_show_call(context);
#endif
}

#ifdef __x86_64__

uint64_t registers_hold_floating_point(void)
{
    uint64_t held = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(DEFAULT_MXCSR);
    return held;
}

void registers_release_floating_point(uint64_t held)
{
    __builtin_ia32_ldmxcsr(held);
}
#else
uint64_t registers_hold_floating_point(void)
{
    uint64_t control, status;
    __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr; msr fpcr, xzr" : "=r"(control), "=r"(status));
    return control << 32 | status;
}

void registers_release_floating_point(uint64_t held)
{
    __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(held >> 32), "r"(held & UINT32_MAX));
}
#endif
